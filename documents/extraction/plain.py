"""Text and Markdown. Markup stays, because a chatbot indexes it too."""

from django.core.exceptions import ValidationError

from documents.decoding import decode
from documents.extraction.extracted import Extracted, UnreadableError, from_text


def read_plain(data: bytes, language: str) -> Extracted:
    return from_text(decoded(data, language))


def decoded(data: bytes, language: str) -> str:
    try:
        text = decode(data, language)
    except ValidationError as error:
        raise UnreadableError("not_text") from error
    # A code page accepts nearly any bytes, and a renamed picture would enter the corpus.
    if text.count("\0") > max(2, len(text) // 1000):
        raise UnreadableError("not_text")
    return text
