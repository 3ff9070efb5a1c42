"""Erasure and retention of what grading has stored. Outcomes and scores always stay."""

from collections.abc import Collection
from datetime import date

from django.db.models import QuerySet

from evaluation.grading.models import Grade
from evaluation.runs.models import Result
from settings_app.claude.ledger import sum_up_calls
from settings_app.claude.stored import forget_replies, trim_replies


def forget(results: QuerySet[Result], text_hashes: Collection[str]) -> None:
    """Blank the reasons of these results' grades, and drop Claude's replies about these texts.

    Call it while the results still name their answers.
    """
    answers = results.exclude(answer=None).values_list("answer", flat=True)
    forget_replies({*text_hashes, *filter(None, answers)})
    Grade.objects.filter(result__in=results).update(reason=None, marks=[], details=[])


def trim(before: date) -> None:
    trim_replies(before)
    sum_up_calls(before)
