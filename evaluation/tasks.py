from celery import shared_task

from evaluation import demo
from evaluation.retention import trimming
from tenants.jobs import job

job("demo.advance")(demo.advance)
job("retention.trim")(trimming.trim)
shared_task(name="retention.schedule")(trimming.schedule_trimming)
