from documents.uploads.reading import give_up_reading, read_upload
from tenants.jobs import job

job("documents.read", give_up=give_up_reading)(read_upload)
