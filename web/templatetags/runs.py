"""How runs and results show in any list."""

from django import template
from django.utils.translation import gettext as _

from evaluation.runs import labels
from evaluation.runs.models import Result, Run, Status
from evaluation.scoring.diagnosis import Diagnosis
from web.templatetags.avs import badge, level

register = template.Library()


@register.simple_tag
def run_badge(run: Run) -> str:
    """A completed run's level, and any other run's status."""
    if run.status == Status.COMPLETED and run.alert_level:
        return level(run.alert_level)
    kind = "critical" if run.status == Status.FAILED else "neutral" if run.has_ended else "busy"
    return badge(kind, run.get_status_display())


@register.simple_tag
def result_badge(result: Result) -> str:
    if result.error:
        return badge("critical", _("Error"))
    return diagnosis_badge(result.diagnosis)


@register.simple_tag
def diagnosis_badge(diagnosis: str | None) -> str:
    if not diagnosis:
        return badge("neutral", _("Not scored"))
    kinds: dict[str, str] = {Diagnosis.OK: "ok", Diagnosis.RANKED_LOW: "warning"}
    return badge(kinds.get(diagnosis, "critical"), labels.DIAGNOSES[diagnosis].name)


@register.filter
def measured(run: Run) -> str:
    """Whether the figures are those of the built-in search or of the customer's own system."""
    return str(labels.MEASURED[run.kind])


@register.filter
def causes(diagnoses: dict[str, int]) -> str:
    """The stages at which a group's questions were lost, with their counts."""
    stages = (code for code in labels.DIAGNOSES if code in diagnoses and code != Diagnosis.OK)
    return ", ".join(f"{labels.DIAGNOSES[code].name}: {diagnoses[code]}" for code in stages)
