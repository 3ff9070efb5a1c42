"""The gate's rules. Pure: figures in, a verdict and the findings behind it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from evaluation.scoring.levels import exceeds
from evaluation.scoring.paired import DECIMALS, Difference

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
    """Questions without evidence can still have their answers graded."""
    if any(grader.judged and grader.threshold is not None for grader in figures.graders):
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
    for grader in figures.graders:
        if grader.version_changed:
            findings.append(Finding(Rule.GRADER_CHANGED, Verdict.PASS, grader.slug))
        if grader.threshold is None:
            continue
        if exceeds(grader.failure_rate, grader.threshold):
            findings.append(Finding(Rule.GRADER_ABOVE_THRESHOLD, Verdict.FAIL, grader.slug))
        elif grader.too_many_errors:
            findings.append(Finding(Rule.GRADER_UNJUDGED, Verdict.INCONCLUSIVE, grader.slug))
    return findings
