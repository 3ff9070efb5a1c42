"""Wording that several graders share."""

from collections.abc import Sequence

from tenants.messages import message

NO_REFERENCE = message("The question has no reference answer.")
NO_PASSAGE_TEXT = message("The passages came without their text.")
TOO_SLOW = message("The check took too long. Simplify its patterns.")

_LISTED = 8


def listed(items: Sequence[str]) -> str:
    return "; ".join([item[:200] for item in items[:_LISTED]] + ["…"] * (len(items) > _LISTED))
