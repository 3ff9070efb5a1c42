"""What calamine gets wrong in an ODS file: merged cells and drawings."""

import io
from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a merged area's first and last cell."""

_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"


def is_ods(data: bytes) -> bool:
    return data.startswith(b"PK") and _CONTENT in ZipFile(io.BytesIO(data)).namelist()


def mend(data: bytes) -> tuple[bytes, dict[str, list[Merge]]]:
    """The file as calamine reads it rightly, and by sheet the cells that are merged downwards."""
    mended = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as source, ZipFile(mended, "w") as target:
        content = etree.fromstring(source.read(_CONTENT), etree.XMLParser(resolve_entities=False))
        # A text box stands inside the cell that it is anchored to, and would join that cell's text.
        etree.strip_elements(content, f"{_DRAWING}*", with_tail=False)
        target.writestr(_CONTENT, etree.tostring(content, encoding="utf-8"))
        for name in ("mimetype", "META-INF/manifest.xml"):
            target.writestr(name, source.read(name))
    sheets = content.iter(f"{_TABLE}table")
    return mended.getvalue(), {sheet.get(f"{_TABLE}name"): list(_merges(sheet)) for sheet in sheets}


def _merges(sheet: etree._Element) -> Iterator[Merge]:
    top = 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        left = 0
        for cell in row:
            if (height := _count(cell, "rows-spanned")) > 1:
                yield (top, left), (top + height - 1, left)
            left += _count(cell, "columns-repeated")
        top += _count(row, "rows-repeated")


def _count(element: etree._Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
