"""A BEIR corpus: one JSON object per line, with `_id`, `text` and an optional `title`."""

import json
import re
from collections.abc import Iterator

from documents import limits
from documents.extraction.extracted import UnreadableError
from documents.extraction.names import document_name
from documents.extraction.plain import decoded

# Not `splitlines`, which copies the whole file and also splits at characters that JSON strings may hold.
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
# Numbers stay as typed, so that the id 1.10 does not become 1.1.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)


def read_corpus(data: bytes, language: str) -> Iterator[tuple[str, str]]:
    """Each document's name and its title and text. A bad line fails the whole file."""
    count = 0
    for number, match in enumerate(_LINE.finditer(decoded(data, language)), start=1):
        if line := match[0].strip():
            count += 1
            if count > limits.MAX_CORPUS_DOCUMENTS:
                raise UnreadableError("too_many_documents", {"limit": limits.MAX_CORPUS_DOCUMENTS})
            yield _document(line, number)
    if not count:
        raise UnreadableError("empty")


def _document(line: str, number: int) -> tuple[str, str]:
    try:
        entry = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        raise UnreadableError("not_json", {"line": number}) from error
    if not isinstance(entry, dict):
        raise UnreadableError("not_corpus", {"line": number})
    fields = {key.strip().lower(): value for key, value in entry.items()}
    name, title, text = fields.get("_id", fields.get("id")), fields.get("title"), fields.get("text")
    has_texts = "text" in fields and all(isinstance(each, str | None) for each in (title, text))
    if not (has_texts and isinstance(name, str)):
        raise UnreadableError("not_corpus", {"line": number})
    try:
        return document_name(name), "\n".join(filter(None, (title, text)))
    except UnreadableError as error:
        raise UnreadableError("bad_id", {"line": number, **error.params}) from error
