"""What a grader is given, and what it gives back. Pure data."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from tenants.messages import Message


@dataclass(frozen=True)
class Sample:
    """One answer with all that it may rest on.

    `passages_known` is false when an outside system named passages without their text. `sources` are
    the hashes of the stored texts in it.
    """

    question: str
    answer: str
    passages: tuple[str, ...] = ()
    passages_known: bool = True
    reference: str | None = None
    record: dict[str, Any] | None = None
    tool_calls: tuple[dict[str, Any], ...] = ()
    answerable: bool = True
    sources: tuple[str, ...] = ()


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"
    NOT_APPLICABLE = "not_applicable"


@dataclass(frozen=True)
class Detail:
    """One claim, statement or passage that a judge weighed."""

    text: str
    holds: bool
    reason: str


@dataclass(frozen=True)
class Verdict:
    """A judge's `reason` is its own text. `marks` are the spans of the answer that are at fault."""

    outcome: Outcome
    reason: Message | str
    score: float | None = None
    marks: tuple[tuple[int, int], ...] = ()
    details: tuple[Detail, ...] = ()


def outcome_of(passed: bool) -> Outcome:
    return Outcome.PASS if passed else Outcome.FAIL


def not_applicable(reason: Message) -> Verdict:
    return Verdict(Outcome.NOT_APPLICABLE, reason)
