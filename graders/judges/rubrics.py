"""Judges that score from 0 to 5."""

from dataclasses import dataclass
from typing import Any

from graders.judges.judge import TEXT, Judge
from graders.samples import Sample, Verdict, outcome_of
from settings_app.claude.requests import object_schema

SCALE = range(6)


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
        return """\
Task: score the answer's faithfulness, which is how far the passages, the record and the tool calls support \
what it states. Knowledge of your own supports nothing. Whether the answer helps does not matter.
5: Every statement is supported, or the answer states no facts, as when it declines.
4: Everything of substance is supported. A wording is slightly loose and misleads nobody.
3: The main point is supported, but a side detail is not.
2: A detail that the reader would act on, such as a figure, date or condition, is unsupported or changed.
1: The main point is unsupported, though something else is supported.
0: The main point contradicts the sources, or nothing is supported.
Keep the reason to two sentences, and quote what is unsupported."""


class Relevancy(Rubric):
    needs_answerable = True

    def task(self) -> str:
        return """\
Task: score the answer's relevancy, which is how directly and fully it deals with the question. Whether it \
is true does not matter.
5: It deals with every part of the question directly, and with nothing else.
4: It deals with every part, with a little that was not asked for.
3: It deals with the main part and leaves out a lesser one, or buries it in other matter.
2: It deals with a lesser part only.
1: It stays on the subject without answering, or it declines.
0: It is about something else, or it is empty.
Keep the reason to two sentences."""
