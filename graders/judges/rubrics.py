"""Judges that score from 0 to 5."""

from dataclasses import dataclass
from typing import Any

from graders.judges.judge import TEXT, Judge
from graders.samples import Sample, Verdict, outcome_of
from settings_app.claude.requests import object_schema
from tenants.messages import message

SCALE = range(6)

# The judge reads these in English, and a reviewer in their own language.
RUBRIC_POINTS = {
    "faithfulness": {
        5: message("Every statement is supported, or the answer states no facts, as when it declines."),
        4: message("Everything of substance is supported. A wording is slightly loose and misleads nobody."),
        3: message("The main point is supported, but a side detail is not."),
        2: message("A figure, date, condition or other detail to act on is unsupported or changed."),
        1: message("The main point is unsupported, though something else is supported."),
        0: message("The main point contradicts the sources, or nothing is supported."),
    },
    "relevancy": {
        5: message("It deals with every part of the question directly, and with nothing else."),
        4: message("It deals with every part, with a little that was not asked for."),
        3: message("It deals with the main part and leaves out a lesser one, or buries it in other matter."),
        2: message("It deals with a lesser part only."),
        1: message("It stays on the subject without answering, or it declines."),
        0: message("It is about something else, or it is empty."),
    },
}


def _points(kind: str) -> str:
    return "\n".join(f"{score}: {meaning.text}" for score, meaning in RUBRIC_POINTS[kind].items())


@dataclass(frozen=True)
class Rubric(Judge):
    pass_at: int

    def schema(self, sample: Sample) -> dict[str, Any]:
        return object_schema(reason=TEXT, score={"type": "integer", "enum": list(SCALE)})

    def verdict(self, sample: Sample, reply: dict[str, Any]) -> Verdict:
        return Verdict(outcome_of(reply["score"] >= self.pass_at), reply["reason"], reply["score"])


class Faithfulness(Rubric):
    needs_passages = True

    def task(self) -> str:
        return f"""\
Task: score the answer's faithfulness, which is how far the passages, the record and the tool calls support \
what it states. Knowledge of your own supports nothing. Whether the answer helps does not matter.
{_points("faithfulness")}
Keep the reason to two sentences, and quote what is unsupported."""


class Relevancy(Rubric):
    needs_answerable = True

    def task(self) -> str:
        return f"""\
Task: score the answer's relevancy, which is how directly and fully it deals with the question. Whether it \
is true does not matter.
{_points("relevancy")}
Keep the reason to two sentences."""
