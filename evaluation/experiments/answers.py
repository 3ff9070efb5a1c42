"""The answers of several variants to the same question, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from documents.texts import load_texts
from evaluation.comparison.graded import failed_grades, grader_name
from evaluation.experiments.models import Variant
from evaluation.grading.models import Grade
from evaluation.runs.models import Result
from questions.models import QuestionVersion


@dataclass(frozen=True)
class Answer:
    variant: Variant
    result: Result | None
    text: str | None
    failures: Sequence[Grade]

    @property
    def named_failures(self) -> list[tuple[str, Grade]]:
        run = self.variant.run
        return [(grader_name(run, grade.grader), grade) for grade in self.failures] if run else []


@dataclass(frozen=True)
class AnsweredQuestion:
    version: QuestionVersion
    answers: Sequence[Answer]


def questions_of(variants: Sequence[Variant]) -> QuerySet[QuestionVersion]:
    """Those whose answers failed most checks come first."""
    runs = [variant.run_id for variant in variants if variant.run_id]
    asked = QuestionVersion.objects.filter(results__run__in=runs)
    failures = Count("results__grades", filter=Q(results__grades__outcome="fail"))
    return asked.annotate(failures=failures).order_by("-failures", "key")


def side_by_side(versions: Sequence[QuestionVersion], variants: Sequence[Variant]) -> list[AnsweredQuestion]:
    found = Result.objects.filter(run__in=[variant.run_id for variant in variants], version__in=versions)
    results = {
        (result.run_id, result.version_id): result for result in found.only("run", "version", "answer")
    }
    texts = load_texts(result.answer for result in results.values() if result.answer)
    failures = failed_grades(found)

    def answer(variant: Variant, version: QuestionVersion) -> Answer:
        result = results.get((variant.run_id, version.pk)) if variant.run_id else None
        if result is None:
            return Answer(variant, None, None, ())
        return Answer(variant, result, texts.get(result.answer or ""), failures[result.pk])

    return [AnsweredQuestion(each, [answer(variant, each) for variant in variants]) for each in versions]
