"""Drawing a run's answers for review, and pairing labels with verdicts."""

import json
import math
import random
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from documents.changing import lock
from documents.models import Product
from documents.quotes import fold
from documents.texts import load_texts, text_hash
from evaluation.grading.models import Grade
from evaluation.review.models import Case, Label, Pair
from evaluation.runs.models import Result, Run
from graders.samples import Outcome
from settings_app.models import TenantSettings


def verdicts() -> QuerySet[Grade]:
    """The grades in which a judge said pass or fail."""
    return Grade.objects.filter(outcome__in=(Outcome.PASS, Outcome.FAIL)).exclude(version__model="")


def answer_key(answer: str) -> str:
    return text_hash(fold(answer))


def _digest(result: Result) -> str:
    question, passages = result.version, [passage["hash"] for passage in result.retrieved]
    asked = [question.question, question.reference_answer, question.answerable, question.record]
    return text_hash(json.dumps([asked, passages, result.tool_calls, result.answer], sort_keys=True))


@transaction.atomic
def draw(run: Run) -> None:
    """Once for each run. An experiment's answers can be labelled, but do not fill the queue."""
    lock(run.product)  # A label and a new verdict that arrive together must not miss each other.
    if Case.objects.filter(result__run=run).exists():
        return
    judged = run.results.filter(pk__in=verdicts().filter(run=run).values("result"))
    results = list(judged.select_related("version").defer("candidates", "findings").order_by("pk"))
    size = 0 if run.variant else math.ceil(round(len(results) * TenantSettings.load().eval_review_share, 6))
    drawn = set(random.Random(run.pk.int).sample(range(len(results)), size))
    answers = load_texts(result.answer or "" for result in results)
    Case.objects.bulk_create(
        Case(
            result=result,
            digest=_digest(result),
            answer_key=answer_key(answers.get(result.answer or "", "")),
            drawn=index in drawn,
        )
        for index, result in enumerate(results)
    )
    digests = Case.objects.filter(result__run=run).values("digest")
    pair(run.product, Label.objects.filter(product=run.product, case__in=digests), run)


def pair(product: Product, labels: Iterable[Label], run: Run | None = None) -> None:
    """Copy each version's verdict on the labelled cases, from one run or from all."""
    by_case = {(label.grader, label.case): label for label in labels}
    grades = verdicts().filter(
        run__product=product,
        result__case__digest__in={case for _, case in by_case},
        **({"run": run} if run else {}),
    )
    pairs = {
        (label.pk, version): Pair(
            label=label, version_id=version, result_id=result, failed=outcome == Outcome.FAIL, score=score
        )
        for grader, case, version, result, outcome, score in grades.order_by("result").values_list(
            "grader", "result__case__digest", "version", "result", "outcome", "score"
        )
        if (label := by_case.get((grader, case)))
    }
    Pair.objects.bulk_create(
        pairs.values(),
        update_conflicts=True,
        unique_fields=["label", "version"],
        update_fields=["result", "failed", "score"],
    )
