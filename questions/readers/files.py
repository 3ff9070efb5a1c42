"""Telling the kinds of question file apart. Content decides, since names are often wrong."""

import re
from collections.abc import Mapping

from django.core.exceptions import ValidationError

from documents.decoding import decode
from questions.readers.grids import read_csv
from questions.readers.objects import read_json
from questions.readers.table import Table, UnreadableFileError
from questions.readers.workbooks import read_workbook

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# JSON below a comment or a Markdown fence goes to the JSON reader too, whose error names that line.
_JSON_START = re.compile(r'\s*(?:(?:```|//|#).*\n\s*)?(?:\{|\[\s*(?:[\[\]{"]|[0-9]+\s*,|$))')


def read_table(data: bytes, language: str, assigned: Mapping[str, str]) -> Table:
    if data.startswith((_ZIP, _OLD_OFFICE)):
        return read_workbook(data, assigned)
    text = read_text(data, language)
    return read_json(text, assigned) if _JSON_START.match(text) else read_csv(text, assigned)


def read_text(data: bytes, language: str) -> str:
    try:
        return decode(data, language)
    except ValidationError as error:
        raise UnreadableFileError(error.messages[0]) from None
