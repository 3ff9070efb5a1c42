"""Each scored run against the live run before it, worked out once and kept."""

from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from evaluation.comparison import sentences
from evaluation.comparison.baselines import previous_live_run
from evaluation.comparison.comparing import compare
from evaluation.comparison.conclusion import Conclusion
from evaluation.comparison.models import Explanation
from evaluation.runs.models import Run
from tenants.messages import Message

CULPRITS_KEPT = 5


def explanation(run: Run) -> Explanation | None:
    """None for a run without figures. Whoever asks before the worker has got to it works it out."""
    if not run.metrics:
        return None
    if stored := Explanation.objects.filter(run=run).first():
        return stored
    made = _explain(run)
    Explanation.objects.bulk_create([made], ignore_conflicts=True)
    return made


def cause(run: Run) -> Message | None:
    """Such as "7 questions broke; in 6 of them the new prices.pdf pushed the right passage …"."""
    found = explanation(run)
    return Message.from_json(found.cause) if found and found.cause else None


def marks(runs: Sequence[Run]) -> dict[UUID, list[str]]:
    """For each run, which of `documents`, `questions` and `pipeline` differ from the run before."""
    known = dict(Explanation.objects.filter(run__in=runs).values_list("run", "marks"))
    for run in runs:
        if run.pk not in known:
            found = explanation(run)
            known[run.pk] = found.marks if found else []
    return known


def _explain(run: Run) -> Explanation:
    previous = previous_live_run(run)
    if previous is None:
        return Explanation(run=run)
    comparison = compare(run, previous)
    concluded, caused = sentences.conclusion(comparison), sentences.cause(comparison)
    if comparison.culprits and comparison.conclusion == Conclusion.TOO_FEW:
        concluded = None  # Beside the document that did the harm, "can be chance" reads as "ignore this".
    return Explanation(
        run=run,
        previous=previous,
        marks=comparison.changed.marks,
        changes=[sentence.to_json() for sentence in sentences.changes(comparison.changed)],
        conclusion=concluded and concluded.to_json(),
        cause=caused and caused.to_json(),
        culprits=[asdict(culprit) for culprit in comparison.culprits[:CULPRITS_KEPT]],
        regressed_count=len(comparison.regressed),
        improved_count=len(comparison.improved),
        broke_count=comparison.broke_count,
        fixed_count=comparison.fixed_count,
    )
