"""A product's state as the dashboard and the documents page show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from uuid import UUID

from django.utils.translation import gettext_lazy as _

from documents.models import Product
from evaluation.alerts.models import Schedule
from evaluation.alerts.reasons import grader_shortfalls, shortfalls
from evaluation.comparison.explain import marks
from evaluation.runs.labels import FEW_QUESTIONS, MEASURED, METRICS
from evaluation.runs.models import Level, Run
from evaluation.runs.state import TREND_LENGTH, State, graded, trend
from evaluation.scoring.levels import digits_to_show, exceeds, metric_level
from graders.editing import thresholds_of
from graders.kinds import name_of
from settings_app.models import TenantSettings
from web.chart import Chart, Reading, lay_out

CHANGES = {
    "documents": ("description", _("Documents changed")),
    "questions": ("help", _("Questions changed")),
    "pipeline": ("tune", _("Pipeline changed")),
    "grader": ("gavel", _("Grader changed")),
}


@dataclass(frozen=True)
class Panel:
    title: object
    explanation: object
    readings: list[Reading]
    chart: Chart
    digits: int = 2

    @property
    def latest(self) -> Reading:
        return self.readings[-1]


def stamp(state: State) -> str:
    """Differs whenever the overview would, so that polling redraws nothing in vain."""
    runs = [state.run, state.active_run, state.graded_run, state.last_failure]
    seen = [run and (run.pk, run.status, run.phase, run.progress_done) for run in runs]
    return sha256(repr([state.alert_level, state.stale, seen]).encode()).hexdigest()[:16]


def overview(product: Product, state: State) -> dict[str, Any]:
    runs = trend(product)
    changes = marks(runs)
    thresholds = TenantSettings.load().thresholds
    panels = [_metric_panel(metric, limits, runs, changes) for metric, limits in thresholds.items() if runs]
    grader_panels = _grader_panels(product, state.graded_run) if state.graded_run else []
    drawn = {change for panel in panels + grader_panels for one in panel.readings for change in one.changes}
    return {
        "product": product,
        "state": state,
        "stamp": stamp(state),
        "panels": panels,
        "grader_panels": grader_panels,
        "legend": [change for change in CHANGES.values() if change in drawn],
        "measured": state.run and MEASURED[state.run.kind],
        "few": state.run and state.run.scored_count < FEW_QUESTIONS,
        "pipeline": product.pipelines.get(live=True),
        "schedule": Schedule.objects.filter(product=product).first(),
        "shortfalls": [
            *(shortfalls(state.run, thresholds) if state.run else ()),
            *grader_shortfalls(state),
        ],
    }


def _metric_panel(
    metric: str, limits: Mapping[str, float], runs: Sequence[Run], changes: Mapping[UUID, list[str]]
) -> Panel:
    readings = [
        Reading(
            run,
            run.metrics[metric],
            run.intervals[metric],
            metric_level(run.metrics[metric], limits),
            [CHANGES[name] for name in changes.get(run.pk, [])],
        )
        for run in runs
    ]
    label, digits = METRICS[metric], digits_to_show(readings[-1].value, limits)
    return Panel(label.name, label.explanation, readings, lay_out(readings, limits), digits)


def _grader_panels(product: Product, newest: Run) -> list[Panel]:
    runs = list(graded().filter(product=product, published_at__lte=newest.published_at)[:TREND_LENGTH])[::-1]
    limits = thresholds_of([product.pk]).get(product.pk, {})
    return [
        _grader_panel(slug, limits.get(slug), figures, runs)
        for slug, figures in newest.grader_metrics.items()
        if figures["failure_rate"] is not None
    ]


def _grader_panel(slug: str, limit: float | None, newest: Mapping[str, Any], runs: Sequence[Run]) -> Panel:
    readings, version = [], None
    for run in runs:
        figures = run.grader_metrics.get(slug, {})
        if (rate := figures.get("failure_rate")) is not None:
            level = Level.WARNING if exceeds(rate, limit) else Level.OK
            changed = version not in (None, figures["version"])
            readings.append(
                Reading(run, rate, figures["interval"], level, [CHANGES["grader"]] if changed else [])
            )
            version = figures["version"]
    limits = {} if limit is None else {Level.WARNING.value: limit}
    text = _("%(failed)s of %(judged)s answers fail. Lower is better.") % newest
    return Panel(name_of(newest["kind"], newest["name"]), text, readings, lay_out(readings, limits))
