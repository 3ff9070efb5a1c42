"""The gate's rules. Pure: figures in, a verdict and the findings behind it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from evaluation.scoring.levels import exceeds
from evaluation.scoring.paired import DECIMALS, SIGNIFICANCE, Difference, holm

GATED_METRICS = ("recall_at_5", "mrr")
MIN_SHARED = 10


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"


class Rule(StrEnum):
    RUN_UNSCORED = "run_unscored"
    ANSWERS_ONLY = "answers_only"
    BASELINE_UNSCORED = "baseline_unscored"
    NO_BASELINE = "no_baseline"
    TOO_FEW = "too_few"
    CRITICAL = "critical"
    DROP = "drop"
    UNCERTAIN_DROP = "uncertain_drop"
    TOLERATED_DROP = "tolerated_drop"
    HELD = "held"
    GRADING_INCOMPLETE = "grading_incomplete"
    GRADER_ABOVE_THRESHOLD = "grader_above_threshold"
    GRADER_ROSE = "grader_rose"
    MOSTLY_DECLINED = "mostly_declined"
    GRADER_UNJUDGED = "grader_unjudged"
    GRADER_CHANGED = "grader_changed"


@dataclass(frozen=True)
class Finding:
    """One rule that applied, what it alone would decide, and the metric or grader concerned."""

    rule: Rule
    verdict: Verdict
    subject: str = ""


@dataclass(frozen=True)
class Policy:
    ratio: float = 0.95
    require_significance: bool = False


@dataclass(frozen=True)
class GraderFigures:
    """A grader's result on the whole candidate run, and against the baseline where possible."""

    slug: str
    name: str
    failed: int
    judged: int
    errors: int
    threshold: float | None = None
    too_many_errors: bool = False
    version_changed: bool = False
    compared: int = 0
    difference: Difference | None = None
    mostly_declined: bool = False
    """It found that most of the answerable questions were declined."""

    @property
    def failure_rate(self) -> float | None:
        return self.failed / self.judged if self.judged else None


@dataclass(frozen=True)
class Figures:
    """What the gate looks at. `scored` is 0 for a run without metrics."""

    scored: int
    critical: bool = False
    baseline_scored: int | None = None  # None: there is no baseline.
    shared: int = 0
    differences: Mapping[str, Difference] = field(default_factory=dict)
    grading_incomplete: bool = False
    graders: Sequence[GraderFigures] = ()


SEVERITY = (Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.PASS)


def decide(figures: Figures, policy: Policy) -> tuple[Verdict, list[Finding]]:
    """The worst finding decides, and comes first."""
    if not figures.scored:
        findings = [_without_metrics(figures)]
    else:
        findings = [*_against_baseline(figures, policy), *_of_thresholds(figures)]
    findings += _of_graders(figures)
    findings.sort(key=lambda finding: SEVERITY.index(finding.verdict))
    return findings[0].verdict, findings


def _without_metrics(figures: Figures) -> Finding:
    """Questions without evidence can still have their answers graded, unless the baseline had some."""
    limited = any(grader.judged and grader.threshold is not None for grader in figures.graders)
    if limited and not figures.baseline_scored:
        return Finding(Rule.ANSWERS_ONLY, Verdict.PASS)
    return Finding(Rule.RUN_UNSCORED, Verdict.INCONCLUSIVE)


def _of_thresholds(figures: Figures) -> list[Finding]:
    if not figures.critical:
        return []
    # A critical run fails however little it shares with its baseline, unless it is itself too
    # small to judge. With no baseline the thresholds decide at any size.
    too_small = figures.baseline_scored is not None and figures.scored < MIN_SHARED
    return [Finding(Rule.CRITICAL, Verdict.INCONCLUSIVE if too_small else Verdict.FAIL)]


def _against_baseline(figures: Figures, policy: Policy) -> list[Finding]:
    if figures.baseline_scored is None:
        return [Finding(Rule.NO_BASELINE, Verdict.PASS)]
    if not figures.baseline_scored:
        return [Finding(Rule.BASELINE_UNSCORED, Verdict.INCONCLUSIVE)]
    if figures.shared < MIN_SHARED:
        return [Finding(Rule.TOO_FEW, Verdict.INCONCLUSIVE)]
    return [_of_metric(name, figures.differences[name], policy) for name in GATED_METRICS]


def _of_metric(name: str, difference: Difference, policy: Policy) -> Finding:
    if round(difference.candidate - policy.ratio * difference.baseline, DECIMALS) >= 0:
        return Finding(Rule.HELD, Verdict.PASS, name)
    if difference.significant:
        return Finding(Rule.DROP, Verdict.FAIL, name)
    if policy.require_significance:
        return Finding(Rule.TOLERATED_DROP, Verdict.PASS, name)
    return Finding(Rule.UNCERTAIN_DROP, Verdict.FAIL, name)


def _of_graders(figures: Figures) -> list[Finding]:
    findings = []
    if figures.grading_incomplete:
        findings.append(Finding(Rule.GRADING_INCOMPLETE, Verdict.INCONCLUSIVE))
    risen = _risen([grader for grader in figures.graders if grader.threshold is None])
    for grader in figures.graders:
        if grader.version_changed:
            findings.append(Finding(Rule.GRADER_CHANGED, Verdict.PASS, grader.slug))
        objection = _by_default(grader, risen) if grader.threshold is None else _by_threshold(grader)
        if objection:
            findings.append(objection)
    return findings


def _by_threshold(grader: GraderFigures) -> Finding | None:
    if exceeds(grader.failure_rate, grader.threshold):
        return Finding(Rule.GRADER_ABOVE_THRESHOLD, Verdict.FAIL, grader.slug)
    if grader.too_many_errors:
        return Finding(Rule.GRADER_UNJUDGED, Verdict.INCONCLUSIVE, grader.slug)
    return None


def _by_default(grader: GraderFigures, risen: set[str]) -> Finding | None:
    """Where nobody has said how much is allowed, only plain harm stops a change."""
    if grader.mostly_declined:
        return Finding(Rule.MOSTLY_DECLINED, Verdict.FAIL, grader.slug)
    if grader.slug in risen:
        return Finding(Rule.GRADER_ROSE, Verdict.FAIL, grader.slug)
    if grader.errors > grader.judged:
        return Finding(Rule.GRADER_UNJUDGED, Verdict.INCONCLUSIVE, grader.slug)
    return None


def _risen(graders: Sequence[GraderFigures]) -> set[str]:
    """Each grader gives chance another try, unless it failed no answer in either run."""
    tried = {
        grader.slug: rates
        for grader in graders
        if grader.compared >= MIN_SHARED and (rates := grader.difference) and rates.baseline + rates.candidate
    }
    corrected = holm([rates.p_value for rates in tried.values()])
    return {
        slug
        for (slug, rates), p_value in zip(tried.items(), corrected, strict=True)
        if rates.change > 0 and p_value < SIGNIFICANCE
    }
