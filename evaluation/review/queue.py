"""The drawn answers that still need a label."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from documents.models import Product
from evaluation.grading.models import Grade
from evaluation.review.drawing import verdicts
from evaluation.review.models import Label
from graders.kinds import KINDS

# Every graded run draws more than people label, so older draws leave the queue.
MOST_RUNS = 50
ENOUGH_ANSWERS = 2000


def waiting(product: Product) -> QuerySet[Grade]:
    """Newest run first, in an order that tells nothing. An answer that several runs drew comes once."""
    runs = list(_recent_runs(product))
    labels = Label.objects.filter(
        product=product, grader=OuterRef("grader"), case=OuterRef("result__case__digest")
    )
    drawn = verdicts().filter(run__in=runs, result__run__in=runs, result__case__drawn=True)
    newest = (
        drawn.filter(~Exists(labels), reason__isnull=False)  # Erasure takes the reason with the answer.
        .order_by("result__case__digest", "grader", "-pk")
        .distinct("result__case__digest", "grader")
    )
    return Grade.objects.filter(pk__in=newest.values("pk")).order_by(
        "-run__created_at", "result__case__digest", "pk"
    )


def _recent_runs(product: Product) -> Iterator[UUID]:
    runs = product.runs.filter(variant=False, details_trimmed=False, grading__judge_model__gt="")
    answers = 0
    for pk, figures in runs.order_by("-created_at").values_list("pk", "grader_metrics")[:MOST_RUNS]:
        yield pk
        answers += max((each["judged"] for each in figures.values() if KINDS[each["kind"]].judge), default=0)
        if answers >= ENOUGH_ANSWERS:
            return
