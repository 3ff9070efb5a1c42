"""What a pipeline returns for a question. Pure data: no Django, no Haystack."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tenants.messages import Message

#: Ranks count down to here, and built-in pipelines return at most this many passages.
TOP_K = 10


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a document. An outside system may leave any field out."""

    document: str | None = None
    chunk_id: str | None = None
    text: str | None = None
    score: float | None = None
    pages: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Retrieval:
    """One question's passages, best first.

    `candidates` is the retriever's order before the ranker, and empty where it is unknown.
    `seconds` is this question's share of the time that its batch took.
    """

    passages: tuple[Passage, ...] = ()
    candidates: tuple[Passage, ...] = ()
    seconds: float = 0.0
    answer: str | None = None
    tool_calls: tuple[dict[str, Any], ...] = ()
    error: Message | None = None
