"""Moving an upload's files and documents in and out of the database in bulk."""

import json
from collections.abc import Iterable

from django.db import connection

from documents.extraction.extracted import Extracted, UnreadableError
from documents.models import Upload, UploadItem
from documents.texts import text_hash

State = UploadItem.State

_COLUMNS = {
    "upload_id": "int8",
    "name": "text",
    "state": "text",
    "data": "bytea",
    "error": "jsonb",
    "text_hash": "text",
    "page_starts": "int4[]",
    "empty_pages": "int4[]",
    "characters": "int4",
}
_BLANK = {"text_hash": "", "page_starts": [], "empty_pages": [], "characters": 0}

Fields = dict[str, object]


def waiting(data: bytes) -> Fields:
    return {"state": State.WAITING, "data": data}


def batch(documents: list[tuple[str, str]]) -> Fields:
    return {"state": State.BATCH, "data": json.dumps(documents).encode()}


def failed(error: UnreadableError) -> Fields:
    return {"state": State.FAILED, "data": None, "error": error.reason.to_json()}


def read(extracted: Extracted) -> Fields:
    return {
        "state": State.READ,
        "data": None,
        "text_hash": text_hash(extracted.text),
        "page_starts": list(extracted.page_starts),
        "empty_pages": list(extracted.empty_pages),
        "characters": len(extracted.text),
    }


def add_items(upload: Upload, items: Iterable[tuple[str, Fields]]) -> None:
    """COPY streams one file at a time, where an INSERT would hold them all, in hex, in memory."""
    statement = f"COPY documents_uploaditem ({', '.join(_COLUMNS)}) FROM STDIN (FORMAT BINARY)"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        copy.set_types(list(_COLUMNS.values()))
        for name, fields in items:
            row = {**_BLANK, **fields, "upload_id": upload.pk, "name": name}
            copy.write_row([row.get(column) for column in _COLUMNS])


def data_of(item: UploadItem) -> bytes:
    statement = (
        f"COPY (SELECT data FROM documents_uploaditem WHERE id = {item.pk:d}) TO STDOUT (FORMAT BINARY)"
    )
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        copy.set_types(["bytea"])
        return b"".join(data or b"" for (data,) in copy.rows())
