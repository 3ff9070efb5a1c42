"""Two runs side by side: what changed, what it did, and what the gate says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from documents.corpus import Changes, changes_between
from evaluation.comparison import attribution, gate
from evaluation.comparison.attribution import Change, Culprit, Move, Regression
from evaluation.comparison.conclusion import Conclusion, conclude, differences
from evaluation.comparison.graded import grader_figures
from evaluation.comparison.pairing import Pairing, QuestionChanges, pair
from evaluation.runs.models import Level, Run, Status
from evaluation.scoring.metrics import METRICS
from evaluation.scoring.paired import Difference
from pipelines.kinds import Kind
from settings_app.models import TenantSettings

SETTINGS = ("kind", "config", "language")
"""The parts of a frozen pipeline that a user chose. Only a built-in one has a language."""


@dataclass(frozen=True)
class WhatChanged:
    documents: Changes
    corpus: bool = False
    """True also when an outside system reported an upload without naming documents."""
    questions: QuestionChanges = QuestionChanges()  # noqa: RUF009 (frozen)
    pipeline: bool = False

    @property
    def marks(self) -> list[str]:
        changed = {"documents": self.corpus, "questions": self.questions, "pipeline": self.pipeline}
        return [name for name, differs in changed.items() if differs]


@dataclass(frozen=True)
class Comparison:
    candidate: Run
    baseline: Run | None
    pairing: Pairing
    changed: WhatChanged
    metrics: dict[str, Difference]
    graders: Sequence[gate.GraderFigures]
    conclusion: Conclusion | None
    """None unless both runs have figures."""
    regressed: Sequence[Regression]
    improved: Sequence[Move]
    culprits: Sequence[Culprit]
    policy: gate.Policy
    verdict: gate.Verdict
    findings: Sequence[gate.Finding]

    @property
    def compared(self) -> int:
        return len(self.pairing.scores)

    @property
    def trimmed(self) -> bool:
        """Retention has removed the results of one of the runs."""
        return any(run and run.details_trimmed for run in (self.candidate, self.baseline))

    @property
    def broke_count(self) -> int:
        return sum(regression.move.broke for regression in self.regressed)

    @property
    def fixed_count(self) -> int:
        return sum(move.fixed for move in self.improved)


def compare(candidate: Run, baseline: Run | None) -> Comparison:
    if baseline and baseline.product_id != candidate.product_id:
        raise ValidationError(_("These runs belong to different products."))
    pairing = pair(baseline, candidate)
    changed = _what_changed(baseline, candidate, pairing) if baseline else WhatChanged(Changes())
    found = differences(pairing.scores)
    metrics = {name: found[name] for name in METRICS if name in found}
    graders = grader_figures(baseline, candidate)
    moves = pairing.moves()
    improved = sorted((move for move in moves if move.damage < 0), key=lambda move: move.damage)
    regressed = attribution.attribute(moves, _by_name(changed.documents), same_pipeline=not changed.pipeline)

    settings = TenantSettings.load()
    policy = gate.Policy(settings.eval_gate_ratio, settings.eval_gate_require_significance)
    figures = gate.Figures(
        scored=_scored(candidate),
        critical=candidate.alert_level == Level.CRITICAL,
        baseline_scored=_scored(baseline) if baseline else None,
        shared=len(pairing.scores),
        differences=metrics,
        grading_incomplete=candidate.status == Status.GRADING or bool(candidate.grading_error),
        graders=graders,
    )
    verdict, findings = gate.decide(figures, policy)
    return Comparison(
        candidate=candidate,
        baseline=baseline,
        pairing=pairing,
        changed=changed,
        metrics=metrics,
        graders=graders,
        conclusion=conclude(pairing.scores, metrics) if figures.scored and figures.baseline_scored else None,
        regressed=regressed,
        improved=improved,
        culprits=attribution.culprits(regressed, improved),
        policy=policy,
        verdict=verdict,
        findings=findings,
    )


def settings_of(frozen: Mapping[str, Any]) -> dict[str, Any]:
    return {part: frozen[part] for part in SETTINGS if part in frozen}


def _scored(run: Run) -> int:
    return run.scored_count if run.metrics else 0


def _what_changed(baseline: Run, candidate: Run, pairing: Pairing) -> WhatChanged:
    documents = changes_between(candidate.product, baseline.corpus_version, candidate.corpus_version)
    outside = candidate.kind != Kind.BUILTIN
    # A run that stopped early has neither all its results nor its models' revisions.
    whole = bool(baseline.metrics and candidate.metrics)
    trimmed = baseline.details_trimmed or candidate.details_trimmed
    return WhatChanged(
        documents=documents,
        corpus=bool(documents.names) or (outside and baseline.corpus_version != candidate.corpus_version),
        questions=pairing.question_changes if whole and not trimmed else QuestionChanges(),
        pipeline=settings_of(baseline.pipeline_config) != settings_of(candidate.pipeline_config)
        or (whole and baseline.model_revisions != candidate.model_revisions)
        or (outside and baseline.pipeline_slug != candidate.pipeline_slug),
    )


def _by_name(documents: Changes) -> dict[str, Change]:
    return {name: change for change in Change for name in getattr(documents, change)}
