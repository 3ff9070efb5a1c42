"""A question as plain data, for the packages above. Imports no Django."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Evidence:
    """Where the answer stands. The first of `quote`, `chunk_id` and `document` that is set decides.

    `page` counts from 1 and narrows `document` to that page. Grade 0 marks a text that was judged
    and found irrelevant: it is kept, and it is not evidence.
    """

    document: str | None = None
    quote: str | None = None
    chunk_id: str | None = None
    page: int | None = None
    grade: int = 1

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Read what `to_json` wrote. Untrusted input goes through `questions.parsing`."""
        return cls(**stored)

    def to_json(self) -> dict[str, Any]:
        return {
            "document": self.document,
            "quote": self.quote,
            "chunk_id": self.chunk_id,
            "page": self.page,
            "grade": self.grade,
        }


@dataclass(frozen=True, slots=True)
class QuestionSpec:
    """`key` is the API's `id`. `record` holds the facts an answer may use, such as an order."""

    key: str
    question: str
    evidence: tuple[Evidence, ...] = ()
    reference_answer: str | None = None
    tags: tuple[str, ...] = ()
    active: bool = True
    answerable: bool = True
    record: dict[str, Any] | None = None

    def to_json(self) -> dict[str, Any]:
        """The shape of the API, of the JSON Lines export and of the fallback files."""
        return {
            "id": self.key,
            "question": self.question,
            "evidence": [piece.to_json() for piece in self.evidence],
            "reference_answer": self.reference_answer,
            "tags": list(self.tags),
            "active": self.active,
            "answerable": self.answerable,
            "record": self.record,
        }
