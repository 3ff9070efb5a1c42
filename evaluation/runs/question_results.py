"""What runs have found out about stored questions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q

from documents.models import Product
from evaluation.runs.models import Result
from evaluation.runs.state import published
from evaluation.scoring.metrics import TOP
from questions.models import Question

RECENT_RUNS = 8


@dataclass(frozen=True, slots=True)
class RecentRank:
    run_id: UUID
    result_id: int
    at: datetime
    scored: bool
    rank: int | None

    @property
    def hit(self) -> bool:
        return self.rank is not None and self.rank <= TOP


def recent_ranks(product: Product, questions: Sequence[Question]) -> dict[str, list[RecentRank]]:
    """By question id, in the newest live runs that asked it, oldest first."""
    ranks: dict[str, list[RecentRank]] = {question.key: [] for question in questions}
    runs = dict(published().filter(product=product).values_list("pk", "published_at")[:RECENT_RUNS])
    results = Result.objects.filter(run__in=runs, key__in=ranks)
    for key, run, result, scored, rank in results.values_list("key", "run", "pk", "scored", "rank"):
        ranks[key].append(RecentRank(run, result, runs[run], scored, rank))
    return {key: sorted(found, key=lambda each: each.at) for key, found in ranks.items()}


def failing(product: Product) -> Q:
    """Selects the questions that the newest live run scored and did not find in the top five."""
    newest = published().filter(product=product).values_list("pk", flat=True).first()
    missed = Result.objects.filter(Q(rank=None) | Q(rank__gt=TOP), run=newest, scored=True)
    return Q(key__in=missed.values("key"))


def returned_chunks(product: Product, chunk_ids: Collection[str]) -> dict[tuple[str, str | None], str]:
    """The text hash that an outside system last gave for each (chunk id, document).

    (chunk id, None) is there as well, for evidence that names no document.
    """
    if not chunk_ids:
        return {}
    outside = product.runs.exclude(published_at=None).exclude(pipeline_config__kind="builtin")
    runs = outside.order_by("-published_at").values("pk")[:RECENT_RUNS]
    results = Result.objects.filter(run__in=runs).order_by("run__published_at")
    hashes = {}
    for passages in results.values_list("retrieved", flat=True):
        for passage in passages:
            if (chunk_id := passage.get("chunk_id")) in chunk_ids and passage.get("hash"):
                hashes[chunk_id, passage.get("document")] = hashes[chunk_id, None] = passage["hash"]
    return hashes
