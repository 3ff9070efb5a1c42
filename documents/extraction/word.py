"""DOCX, read from its XML: python-docx's paragraphs miss insertions, fields and text boxes."""

from collections.abc import Iterator
from io import BytesIO

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement as Element

from documents.extraction.extracted import Extracted, UnreadableError, from_text, table_row
from documents.extraction.numbering import Numbering

_OLE_CONTAINER = b"\xd0\xcf\x11\xe0"
_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:t"))
_SIGNS = {
    qn("w:tab"): "\t",
    qn("w:br"): "\n",
    qn("w:cr"): "\n",
    qn("w:noBreakHyphen"): "-",
}
# A fallback repeats a text box for older programs; `w:pPr` holds tab stops that are not tabs.
_NOT_SHOWN = {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
    *map(qn, ("w:del", "w:moveFrom", "w:pPr")),
}
_DELETED_MARK = "/".join(map(qn, ("w:pPr", "w:rPr", "w:del")))
_NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)


def read_word(data: bytes, language: str) -> Extracted:
    if data.startswith(_OLE_CONTAINER):
        raise UnreadableError("locked_word")
    document = docx.Document(BytesIO(data))

    def related(*kinds: str) -> list[Element]:
        links = (each for each in document.part.rels.values() if each.reltype in kinds)
        return [parse_xml(each.target_part.blob) for each in links]

    numbering = Numbering(next(iter(related(RELATIONSHIP_TYPE.NUMBERING)), None), document.styles.element)
    parts = [document.element.body, *related(*_NOTES)]
    return from_text("\n\n".join(_blocks(part, numbering) for part in parts))


def _blocks(parent: Element, numbering: Numbering) -> str:
    blocks = (
        (_table if block.tag == _TABLE else _paragraph)(block, numbering)
        for block in _nearest(parent, {_PARAGRAPH, _TABLE})
    )
    return "\n\n".join(block.strip() for block in blocks if block.strip())


def _paragraph(paragraph: Element, numbering: Numbering) -> str:
    # A deleted paragraph is not counted, though an empty one is.
    label = "" if paragraph.find(_DELETED_MARK) is not None else numbering.label(paragraph)
    pieces = []
    for piece in _nearest(paragraph, {_TEXT, qn("w:txbxContent"), *_SIGNS}):
        if piece.tag == _TEXT:
            pieces.append(piece.text or "")
        else:
            pieces.append(_SIGNS.get(piece.tag) or f"\n{_blocks(piece, numbering)}\n")
    text = "".join(pieces)
    return f"{label} {text.lstrip()}" if label and text.strip() else text


def _table(table: Element, numbering: Numbering) -> str:
    rows: list[str] = []
    above: dict[int, str] = {}
    for row in _nearest(table, {_ROW}):
        cells, column = [], row.grid_before
        for cell in _nearest(row, {_CELL}):
            # A cell that spans several rows is repeated, so that each row can be read alone.
            if cell.vMerge != "continue":
                above[column] = _blocks(cell, numbering)
            cells.append(above.get(column, ""))
            column += cell.grid_span
        rows.append(cells[0] if len(cells) == 1 else table_row(cells))
    return "\n".join(filter(None, rows))


def _nearest(parent: Element, tags: set[str]) -> Iterator[Element]:
    """The outermost descendants with these tags, whatever wraps them."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _nearest(child, tags)
