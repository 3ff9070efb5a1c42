"""What metrics, diagnoses and pipeline kinds are called, and what they mean in one sentence."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

from evaluation.scoring.diagnosis import Diagnosis
from pipelines.kinds import Kind

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

FEW_QUESTIONS = 20
"""Below this many scored questions, pages say that the figures are rough."""


@dataclass(frozen=True, slots=True)
class Label:
    name: "StrOrPromise"
    explanation: "StrOrPromise"


METRICS: dict[str, Label] = {
    "recall_at_5": Label(
        "Recall@5",
        _("The share of questions for which a right passage is among the first five found."),
    ),
    "mrr": Label(
        "MRR",
        _("How high the first right passage stands: first place counts 1, second ½, third ⅓."),
    ),
    "evidence_recall_at_5": Label(
        _("Evidence recall@5"),
        _("How much of a question's evidence is in the first five: one piece of two counts ½."),
    ),
    "precision_at_5": Label(
        "Precision@5",
        _("The share of the first five passages that bring evidence: one piece gives 0.2 at best."),
    ),
    "map_at_10": Label(
        "MAP@10",
        _("How early all of a question's evidence appears among the first ten passages."),
    ),
    "ndcg_at_10": Label(
        "nDCG@10",
        _("How close the first ten passages come to the best order, key evidence first."),
    ),
}

DIAGNOSES: dict[str, Label] = {
    Diagnosis.MISSING_EVIDENCE: Label(
        _("Evidence gone"),
        _("The expected text is not in the documents. It was changed, deleted or switched off."),
    ),
    Diagnosis.CUT_APART: Label(
        _("Cut apart"),
        _("The expected text is there, but it is split over passages that each hold too little."),
    ),
    Diagnosis.NOT_RETRIEVED: Label(_("Not found"), _("The search did not return the right passage.")),
    Diagnosis.RANKED_LOW: Label(
        _("Ranked too low"), _("The right passage was found, but not among the first five.")
    ),
    Diagnosis.OK: Label(_("Found"), _("A right passage is among the first five.")),
}

MEASURED: dict[str, "StrOrPromise"] = {
    Kind.BUILTIN: _("Built-in search"),
    Kind.HTTP: _("Your own system"),
    Kind.SUBMISSION: _("Your own system (submitted results)"),
}
"""By `Run.kind`."""
