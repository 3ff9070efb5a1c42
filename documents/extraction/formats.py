"""Which kind of file a name stands for."""

from enum import Enum, auto

from documents.extraction.extracted import UnreadableError


class Format(Enum):
    PLAIN = auto()
    PDF = auto()
    WORD = auto()
    HTML = auto()
    CORPUS = auto()
    ARCHIVE = auto()


SUFFIXES = {
    ".pdf": Format.PDF,
    ".docx": Format.WORD,
    ".html": Format.HTML,
    ".htm": Format.HTML,
    ".xhtml": Format.HTML,
    ".md": Format.PLAIN,
    ".markdown": Format.PLAIN,
    ".txt": Format.PLAIN,
    ".text": Format.PLAIN,
    ".jsonl": Format.CORPUS,
    ".zip": Format.ARCHIVE,
}


def format_of(name: str) -> Format:
    """The format by the name's ending. A name without one is taken for text."""
    file_name = name.rpartition("/")[2].lower()
    if file_name == "queries.jsonl":  # BEIR ships it beside the corpus, with the same fields.
        raise UnreadableError("queries")
    _, dot, suffix = file_name.rpartition(".")
    if not dot:
        return Format.PLAIN
    if found := SUFFIXES.get(dot + suffix):
        return found
    raise UnreadableError("unsupported")


def holds_many(name: str) -> bool:
    return name.lower().endswith((".zip", ".jsonl"))
