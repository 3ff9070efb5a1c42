"""Grades on the pages of runs and results."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django import template
from django.utils.formats import number_format
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _

from documents.texts import load_texts
from evaluation.grading.models import OUTCOMES, Grade
from evaluation.grading.reading import answer_cause, grades_of, overview
from evaluation.runs.models import Result, Run
from graders.kinds import KINDS, name_of
from graders.samples import Verdict
from web.templatetags.avs import badge

register = template.Library()

_BADGES = {"pass": "ok", "fail": "critical", "error": "warning", "not_applicable": "neutral"}


@register.inclusion_tag("graders/run.html")
def run_grades(run: Run) -> dict[str, Any]:
    return {"run": run, "overview": overview(run) if run.include_generation else None}


@register.inclusion_tag("graders/result.html")
def result_grades(result: Result) -> dict[str, Any]:
    """The answer, with its faults marked, and every verdict on it."""
    grades = grades_of([result])[result.pk]
    answer = load_texts([result.answer]).get(result.answer) if result.answer else None
    return {"answer": answer, "grades": grades, "cause": answer_cause(result, grades)}


@register.simple_tag
def outcome_badge(outcome: str) -> str:
    return badge(_BADGES[outcome], OUTCOMES[outcome])


@register.filter
def marked(answer: str, verdicts: Verdict | Iterable[Grade]) -> str:
    each = [verdicts] if isinstance(verdicts, Verdict) else verdicts
    parts, position = [], 0
    for start, end in sorted(tuple(span) for verdict in each for span in verdict.marks):
        if end > position:
            start = max(start, position)
            parts += [answer[position:start], format_html("<mark>{}</mark>", answer[start:end])]
            position = end
    return format_html_join("", "{}", ([part] for part in [*parts, answer[position:]]))


@register.filter
def grader_title(figures: dict[str, Any]) -> str:
    return name_of(figures["kind"], figures["name"])


@register.filter
def top_score(kind: str) -> int | None:
    return KINDS[kind].top_score


@register.filter
def worst_first(figures: dict[str, dict[str, Any]]) -> list[tuple[str, dict[str, Any]]]:
    return sorted(
        figures.items(), key=lambda item: (-(item[1]["failure_rate"] or 0), not item[1]["judged"], item[0])
    )


@register.filter
def dollars(amount: Decimal) -> str:
    """Never "0.00" for something that cost money."""
    places = 4 if 0 < amount < Decimal("0.01") else 2
    shown = number_format(round(amount, places), places, force_grouping=True)
    return _("US$%(amount)s") % {"amount": shown}
