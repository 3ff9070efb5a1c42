"""HTML, as a reader sees it: no scripts, menus or hidden parts."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from documents.extraction.extracted import Extracted, from_text, table_row
from documents.extraction.plain import decoded

_NOT_SHOWN = {"script", "style", "template", "noscript", "iframe", "svg", "nav", "select", "title"}
_LINES = {"li", "dt", "dd", "summary", "caption", "tr"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "center", "details", "div", "dl", "fieldset"),
    *("figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header"),
    *("hr", "main", "ol", "p", "pre", "section", "table", "td", "th", "ul"),
}
_SPACE = re.compile(r"[ \t\r\n\f]+")


def read_html(data: bytes, language: str) -> Extracted:
    body = LexborHTMLParser(decoded(data, language)).body
    return from_text(_text(body) if body else "")


def _text(parent: LexborNode) -> str:
    writer = _Writer()
    writer.add_children(parent)
    return "".join(writer.pieces)


class _Writer:
    """Collects text, and holds white space back until more text follows it."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.breaks = 0
        self.space = False

    def add_children(self, parent: LexborNode) -> None:
        for node in parent.iter(include_text=True):
            if node.is_text_node:
                text = _SPACE.sub(" ", node.text_content or "")
                self.space |= text.startswith(" ")
                self._write(text.strip(" "))
                self.space |= text.endswith(" ")
            elif node.is_element_node and node.tag not in _NOT_SHOWN:
                self._add_element(node)

    def _add_element(self, node: LexborNode) -> None:
        if "hidden" in node.attrs:
            return
        breaks = 2 if node.tag in _BLOCKS else 1 if node.tag in _LINES else 0
        self.breaks = max(self.breaks, breaks)
        if node.tag == "br":
            self.breaks = min(self.breaks + 1, 2)
        elif node.tag == "pre":
            self._write(node.text().strip("\n"))
        elif node.tag == "table" and not _is_layout(node):
            self._write(_table(node))
        else:
            self.add_children(node)
        self.breaks = max(self.breaks, breaks)

    def _write(self, text: str) -> None:
        if text:
            self.pieces += ["\n" * self.breaks or " " * self.space, text]
            self.breaks, self.space = 0, False


def _is_layout(table: LexborNode) -> bool:
    return any(node.mem_id != table.mem_id for node in table.css("table, td h1, td h2, td h3"))


def _table(table: LexborNode) -> str:
    rows = [_text(caption).strip() for caption in table.css("caption")]
    # A cell that spans several rows is repeated, so that each row can be read alone.
    spanning: dict[int, tuple[str, int]] = {}
    for row in table.css("tr:not([hidden])"):
        cells = {column: text for column, (text, _) in spanning.items()}
        spanning = {at: (text, left - 1) for at, (text, left) in spanning.items() if left > 1}
        column = 0
        for cell in row.css("td, th"):
            while column in cells:
                column += 1
            cells[column] = _text(cell)
            if (height := _span(cell, "rowspan")) > 1:
                spanning[column] = (cells[column], height - 1)
            column += _span(cell, "colspan")
        filled = [text.strip() for text in cells.values() if text.strip()]
        rows.append(filled[0] if len(filled) == 1 else table_row([cells[c] for c in sorted(cells)]))
    return "\n".join(filter(None, rows))


def _span(cell: LexborNode, attribute: str) -> int:
    value = (cell.attrs.get(attribute) or "").strip()
    return max(1, int(value[:4])) if value.isdecimal() else 1
