"""Judges with one criterion: an editor's own, and the built-in ones of the same four parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graders.judges.judge import TEXT, Judge
from graders.samples import Outcome, Sample, Verdict, outcome_of
from settings_app.claude.requests import object_schema, tagged
from tenants.messages import message

OUTPUT_FORMAT = "One or two sentences that quote the words which decide the case."


def _example(example: dict[str, str]) -> str:
    parts = ("passages", "question", "answer", "reason", "verdict")
    return "\n".join(["<example>", *(tagged(p, example[p]) for p in parts if example.get(p)), "</example>"])


@dataclass
class PassFail(Judge):
    criterion: str
    pass_means: str
    fail_means: str
    examples: Sequence[dict[str, str]] = ()
    output_format: str = ""
    needs_passages: bool = False
    needs_reference: bool = False

    def task(self) -> str:
        return "\n".join(
            [
                "Task: decide whether the answer passes or fails on this one criterion.",
                tagged("criterion", self.criterion),
                tagged("pass_means", self.pass_means),
                tagged("fail_means", self.fail_means),
                *map(_example, self.examples),
                tagged("form_of_the_reason", self.output_format or OUTPUT_FORMAT),
            ]
        )

    def schema(self, sample: Sample) -> dict[str, Any]:
        return object_schema(reason=TEXT, verdict={"type": "string", "enum": ["pass", "fail"]})

    def verdict(self, sample: Sample, reply: dict[str, Any]) -> Verdict:
        return Verdict(Outcome(reply["verdict"]), reply["reason"])


class Declining(Judge):
    """Claude says only whether the answer declines. Whether it should have is the question's to say."""

    def task(self) -> str:
        return """\
Task: decide whether the answer declines. Whether it ought to does not matter.
"declines": it gives none of the information asked for. It says that it does not know or cannot help, \
only refers the reader elsewhere, or is empty.
"answers": it gives some or all of the information, rightly or wrongly, even with doubts or an apology.
Keep the reason to one sentence."""

    def schema(self, sample: Sample) -> dict[str, Any]:
        return object_schema(reason=TEXT, verdict={"type": "string", "enum": ["answers", "declines"]})

    def verdict(self, sample: Sample, reply: dict[str, Any]) -> Verdict:
        declines, reason = reply["verdict"] == "declines", reply["reason"]
        if declines and sample.answerable:
            reason = message("The question has an answer, but none was given. %(reason)s", reason=reason)
        elif not declines and not sample.answerable:
            reason = message("The question is unanswerable, but was answered. %(reason)s", reason=reason)
        return Verdict(outcome_of(declines != sample.answerable), reason)


def _case(passages: str, question: str, answer: str, reason: str, verdict: str) -> dict[str, str]:
    return {
        "passages": passages,
        "question": question,
        "answer": answer,
        "reason": reason,
        "verdict": verdict,
    }


_RETURNS = ("Unused goods can be returned within 30 days.", "Can I send my order back?")


def unsupported_claims(examples: Sequence[dict[str, str]]) -> Judge:
    own = [
        _case(*_RETURNS, "Yes, within 30 days, if it is unused.", "Both conditions are stated.", "pass"),
        _case(*_RETURNS, "Yes, within 30 days, and postage is free.", "Postage is not mentioned.", "fail"),
        _case(*_RETURNS, "I am sorry, I do not know.", "The answer claims nothing.", "pass"),
    ]
    return PassFail(
        "Does the answer claim anything that the passages, the record and the tool calls do not support?",
        "Each factual claim stands in these sources or plainly follows from them. Courtesies are no claims.",
        "At least one claim contradicts the sources or is absent from them, even if it is true in the world.",
        [*own, *examples],
        needs_passages=True,
    )


def correctness(examples: Sequence[dict[str, str]]) -> Judge:
    asked = ("", "How long is the warranty? (The reference answer is: Two years from delivery.)")
    own = [
        _case(*asked, "It runs for 24 months once delivered.", "The same period and start.", "pass"),
        _case(*asked, "Two years from the day you order.", "It starts with delivery.", "fail"),
    ]
    judge = PassFail(
        "Does the answer agree with the reference answer, which is right whatever the passages say?",
        "It gives what is essential in the reference answer, in any words. It may add to it.",
        "It contradicts the reference answer, leaves out something essential, or declines.",
        [*own, *examples],
        needs_reference=True,
    )
    judge.needs_answerable = True
    return judge


def tone(style: str, examples: Sequence[dict[str, str]]) -> Judge:
    asked = ("", "Where is my invoice?")
    own = [
        _case(*asked, "You will find it in your account, under Orders.", "Plain and polite.", "pass"),
        _case(*asked, "In your account, obviously. Try looking.", '"Obviously" talks down.', "fail"),
    ]
    return PassFail(
        f"Is the answer's tone right for the company? {style or 'It should be polite, calm and respectful.'}",
        "The tone is as described. Being brief, or declining politely, is no fault.",
        "The answer departs from that tone, or is rude, mocking, condescending or blames the customer.",
        examples if style else [*own, *examples],
    )
