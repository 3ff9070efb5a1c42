"""Reads a file that holds one document, by its format."""

from documents.extraction.extracted import Extracted, UnreadableError
from documents.extraction.formats import Format, format_of
from documents.extraction.isolation import Child
from documents.extraction.plain import read_plain

PARSERS = {
    Format.PDF: "documents.extraction.pdf:read_pdf",
    Format.WORD: "documents.extraction.word:read_word",
    Format.HTML: "documents.extraction.html:read_html",
}


class Reader(Child):
    def __init__(self, language: str) -> None:
        super().__init__()
        self._language = language

    def read(self, name: str, data: bytes) -> Extracted:
        kind = format_of(name)
        if not data:
            raise UnreadableError("empty")
        if kind is Format.PLAIN:
            return read_plain(data, self._language)
        extracted: Extracted = self.call(PARSERS[kind], data, self._language)
        return extracted
