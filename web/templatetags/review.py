"""Corrected rates on a run's page."""

from django import template

from evaluation.review.calibration import RunCalibration, calibrate_run
from evaluation.runs.models import Run

register = template.Library()


@register.simple_tag
def run_calibrations(run: Run) -> dict[str, RunCalibration]:
    return calibrate_run(run)


@register.filter
def of_grader(calibrations: dict[str, RunCalibration], slug: str) -> RunCalibration | None:
    return calibrations.get(slug)
