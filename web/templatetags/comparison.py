"""Parts of comparisons that other pages show."""

from collections.abc import Sequence
from typing import Any

from django import template

from documents.models import Document
from evaluation.comparison import reasons
from evaluation.comparison.attribution import Culprit, Harm
from evaluation.comparison.explain import CULPRITS_KEPT, explanation
from evaluation.comparison.gate import Verdict
from evaluation.comparison.promotion import last_promotion
from evaluation.runs.models import Run
from pipelines.models import Pipeline
from web.templatetags.avs import badge

register = template.Library()
register.filter("figure", reasons.figure)
register.filter("p_value", reasons.p_value)

TONES = {Verdict.PASS: "ok", Verdict.FAIL: "critical", Verdict.INCONCLUSIVE: "neutral"}


@register.filter
def signed(value: float) -> str:
    return reasons.figure(value, signed=True)


@register.filter
def milliseconds(seconds: float | None) -> float | None:
    return None if seconds is None else 1000 * seconds


@register.simple_tag
def verdict_badge(verdict: Verdict) -> str:
    return badge(TONES[verdict], reasons.VERDICTS[verdict])


@register.inclusion_tag("comparison/run_changes.html", takes_context=True)
def run_changes(context: template.Context, run: Run) -> dict[str, Any]:
    """What changed since the live run before, and what it did. Empty for a first run."""
    found = explanation(run)
    culprits = [Culprit(**each) for each in found.culprits] if found else []
    return _inherited(context) | {"run": run, "explanation": found, "culprits": culprits}


@register.inclusion_tag("comparison/culprits.html", takes_context=True)
def culprit_list(context: template.Context, run: Run, culprits: Sequence[Culprit]) -> dict[str, Any]:
    """The documents to blame, each with the click that undoes its harm."""
    shown = culprits[:CULPRITS_KEPT]
    named = Document.objects.filter(product=run.product_id, name__in=[each.document for each in shown])
    documents = {document.name: document for document in named}
    rows = [(each, documents.get(each.document), each.harm in (Harm.NEW, Harm.GREW)) for each in shown]
    return _inherited(context) | {"rows": rows}


@register.inclusion_tag("comparison/promotion_buttons.html", takes_context=True)
def promotion_buttons(context: template.Context, pipeline: Pipeline) -> dict[str, Any]:
    promotion = last_promotion(pipeline.product) if pipeline.live else None
    return _inherited(context) | {"pipeline": pipeline, "promotion": promotion}


def _inherited(context: template.Context) -> dict[str, Any]:
    return {name: context.get(name) for name in ("can_edit", "can_manage")}
