"""Judges that weigh one item after another: claims, passages, or the reference answer's statements."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from documents.quotes import locate
from graders.checks.wording import listed
from graders.judges.judge import TEXT, Judge
from graders.samples import Detail, Outcome, Sample, Verdict, not_applicable, outcome_of
from settings_app.claude.requests import object_schema
from tenants.messages import message

_YES_OR_NO = {"type": "boolean"}
_STATEMENTS = {"type": "array", "items": object_schema(quote=TEXT, reason=TEXT, supported=_YES_OR_NO)}


def _statements(items: list[dict[str, Any]]) -> tuple[tuple[Detail, ...], list[str], float]:
    """The details, the quotes that are unsupported, and the share that is supported."""
    details = tuple(Detail(item["quote"], item["supported"], item["reason"]) for item in items)
    unsupported = [detail.text for detail in details if not detail.holds]
    return details, unsupported, (len(details) - len(unsupported)) / len(details)


class Claims(Judge):
    needs_passages = True

    def task(self) -> str:
        return """\
Task: list every factual claim of the answer, in order. Copy each as the shortest exact quote from the \
answer that carries it. Say in one sentence where the passages, the record or the tool calls support it, or \
that they do not. Knowledge of your own supports nothing. Courtesies and admissions of not knowing are no \
claims."""

    def schema(self, sample: Sample) -> dict[str, Any]:
        return object_schema(claims=_STATEMENTS)

    def verdict(self, sample: Sample, reply: dict[str, Any]) -> Verdict:
        if not reply["claims"]:
            return not_applicable(message("The answer makes no claim."))
        details, unsupported, share = _statements(reply["claims"])
        if not unsupported:
            return Verdict(Outcome.PASS, message("Every claim is supported."), share, details=details)
        marks = tuple(span for quote in unsupported for span in locate(quote, sample.answer))
        reason = message("Not supported: %(claims)s", claims=listed(unsupported))
        return Verdict(Outcome.FAIL, reason, share, marks, details)


@dataclass(frozen=True)
class ContextRecall(Judge):
    pass_at: float
    needs_passages = needs_reference = needs_answerable = True

    def task(self) -> str:
        return """\
Task: ignore the answer. List every statement of the reference answer, each as a short exact quote from it. \
Say in one sentence which passage supports it, or that none does."""

    def schema(self, sample: Sample) -> dict[str, Any]:
        return object_schema(statements=_STATEMENTS | {"minItems": 1})

    def verdict(self, sample: Sample, reply: dict[str, Any]) -> Verdict:
        details, unsupported, share = _statements(reply["statements"])
        reason = (
            message("The passages lack: %(statements)s", statements=listed(unsupported))
            if unsupported
            else message("The passages hold all of the reference answer.")
        )
        return Verdict(outcome_of(share >= self.pass_at), reason, share, details=details)


@dataclass(frozen=True)
class ContextPrecision(Judge):
    """The mean, over the useful passages, of the share of useful ones down to that rank."""

    pass_at: float
    needs_passages = needs_answerable = True

    def task(self) -> str:
        return """\
Task: ignore the answer. For each passage, say in one sentence whether it holds information that is needed \
to answer the question. Being on the same subject is not enough."""

    def abstention(self, sample: Sample) -> Verdict | None:
        nothing = Verdict(outcome_of(self.pass_at == 0), message("No passage was retrieved."), 0.0)
        return super().abstention(sample) or (None if sample.passages else nothing)

    def schema(self, sample: Sample) -> dict[str, Any]:
        # A property for each passage, so that a reply which skips one does not fit.
        opinion = object_schema(reason=TEXT, useful=_YES_OR_NO)
        return object_schema(**{f"passage_{rank}": opinion for rank, _ in enumerate(sample.passages, 1)})

    def verdict(self, sample: Sample, reply: dict[str, Any]) -> Verdict:
        opinions = [reply[f"passage_{rank}"] for rank, _ in enumerate(sample.passages, 1)]
        useful = [opinion["useful"] for opinion in opinions]
        precisions = [hits / rank for rank, hits in enumerate(accumulate(useful), 1) if useful[rank - 1]]
        score = sum(precisions) / len(precisions) if precisions else 0.0
        reason = message("Useful passages: %(useful)s of %(all)s.", useful=sum(useful), all=len(useful))
        details = tuple(
            Detail(f"{rank}.", opinion["useful"], opinion["reason"])
            for rank, opinion in enumerate(opinions, 1)
        )
        return Verdict(outcome_of(score >= self.pass_at), reason, score, details=details)
