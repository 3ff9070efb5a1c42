"""How well a judge's version agrees with people."""

from collections.abc import Sequence
from dataclasses import dataclass

from evaluation.grading.agreement import cohen_kappa
from evaluation.review.correction import Confusion, Corrected, beats_chance, correct
from evaluation.review.drawing import answer_key
from evaluation.review.models import Case, Pair
from evaluation.runs.models import Run
from evaluation.scoring.intervals import wilson
from graders.judges.rubrics import Rubric
from graders.models import GraderVersion
from settings_app.models import TenantSettings


@dataclass(frozen=True)
class Share:
    rate: float | None
    interval: tuple[float, float] | None
    count: int
    total: int


@dataclass(frozen=True)
class Compared:
    pair: Pair
    person_failed: bool

    @property
    def differs(self) -> bool:
        return self.person_failed != self.pair.failed


@dataclass(frozen=True)
class Calibration:
    version: GraderVersion
    compared: Sequence[Compared]
    examples_left_out: int
    confusion: Confusion
    kappa: float | None
    weighted: bool
    trusted: bool

    @property
    def agreement(self) -> Share:
        return _share(self.confusion.caught + self.confusion.cleared, len(self.disagreements))

    @property
    def true_positive_rate(self) -> Share:
        return _share(self.confusion.caught, self.confusion.missed)

    @property
    def true_negative_rate(self) -> Share:
        return _share(self.confusion.cleared, self.confusion.false_alarms)

    @property
    def beats_chance(self) -> bool:
        return beats_chance(self.confusion)

    @property
    def disagreements(self) -> list[Pair]:
        return [each.pair for each in self.compared if each.differs]


def _share(yes: int, no: int) -> Share:
    total = yes + no
    return Share(yes / total, wilson(yes, total), yes, total) if total else Share(None, None, 0, 0)


def _confusion(compared: Sequence[Compared]) -> Confusion:
    return Confusion.of((each.person_failed, each.pair.failed) for each in compared)


def calibrate(version: GraderVersion, settings: TenantSettings) -> Calibration:
    """Labels on answers that the version was shown as examples do not count."""
    examples = {answer_key(example["answer"]) for example in version.options.get("examples", ())}
    pairs = list(version.pairs.select_related("label").order_by("-label__created_at", "pk"))
    counted = [pair for pair in pairs if pair.label.answer_key not in examples]
    judge = version.judge
    compared = [
        # A person's score is held against this version's pass mark, like the judge's.
        Compared(pair, pair.label.score < judge.pass_at)
        if isinstance(judge, Rubric) and pair.label.score is not None
        else Compared(pair, pair.label.failed)
        for pair in counted
    ]
    scores = [
        (p.label.score, int(p.score)) for p in counted if p.label.score is not None and p.score is not None
    ]
    weighted = bool(scores) and len(scores) == len(counted)
    if weighted:
        kappa = cohen_kappa(scores, lambda one, other: (one - other) ** 2)
    else:
        kappa = cohen_kappa([(each.person_failed, each.pair.failed) for each in compared])
    enough = len(counted) >= settings.eval_judge_min_labels
    trusted = enough and kappa is not None and round(kappa, 12) > settings.eval_judge_min_kappa
    return Calibration(
        version, compared, len(pairs) - len(counted), _confusion(compared), kappa, weighted, trusted
    )


@dataclass(frozen=True)
class RunCalibration:
    calibration: Calibration
    failure_rate: float
    corrected: Corrected | None


def calibrate_run(run: Run) -> dict[str, RunCalibration]:
    """By slug, for each judge that gave verdicts in the run."""
    judged = {each["version"]: each for each in run.grader_metrics.values() if each["judged"]}
    versions = list(GraderVersion.objects.filter(pk__in=judged).exclude(model="").order_by("slug"))
    if not versions:
        return {}
    settings = TenantSettings.load()
    drawn = set(Case.objects.filter(result__run=run, drawn=True).values_list("digest", flat=True))
    found = {}
    for version in versions:
        calibration, figures = calibrate(version, settings), judged[version.pk]
        own = _confusion([each for each in calibration.compared if each.pair.label.case in drawn])
        corrected = correct(figures["failed"], figures["passed"], own, calibration.confusion)
        found[version.slug] = RunCalibration(calibration, figures["failure_rate"], corrected)
    return found
