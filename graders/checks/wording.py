"""Wording that several graders share."""

from collections.abc import Sequence

from tenants.messages import message

NO_REFERENCE = message("The question has no reference answer.")
NO_PASSAGE_TEXT = message("The passages came without their text.")
TOO_SLOW = message("The check took too long. Simplify its patterns.")

_LISTED = 8
_LONGEST = 200


def _shortened(item: str) -> str:
    """Never inside a number: what is left of a card number could no longer be found and masked."""
    return item if len(item) <= _LONGEST else f"{item[:_LONGEST].rstrip('0123456789 -./')}…"


def listed(items: Sequence[str]) -> str:
    return "; ".join([_shortened(item) for item in items[:_LISTED]] + ["…"] * (len(items) > _LISTED))
