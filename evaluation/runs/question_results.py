"""What runs have found out about stored questions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import connection
from django.db.models import BooleanField, Func, Q

from documents.models import Product
from evaluation.runs.models import Result, Run
from evaluation.runs.state import published
from evaluation.scoring.metrics import TOP
from pipelines.kinds import Kind
from questions.listing import WITH_BARE_CHUNK_ID
from questions.models import Question
from questions.suggesting import ChunkTexts, Suggestion, bare_chunk_ids, chunk_offers, suggestions_for

RECENT_RUNS = 8
_SEARCHED_RUNS = 5
_RETURNED_CHUNKS = """
    SELECT passage ->> 'chunk_id', passage ->> 'document', passage ->> 'hash'
    FROM runs_result JOIN runs_run run ON run.id = run_id, jsonb_array_elements(retrieved) passage
    WHERE run.id = ANY(%s) AND passage ->> 'chunk_id' = ANY(%s) AND passage ->> 'hash' IS NOT NULL
    GROUP BY 1, 2, 3 ORDER BY max(run.published_at)
"""
_HAS_TEXTS = Func(
    "retrieved", template="%(expressions)s @? '$[*] ? (@.hash != null)'", output_field=BooleanField()
)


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
    newest = published().filter(product=product).values_list("pk", "published_at")[:RECENT_RUNS]
    runs = {pk: at for pk, at in newest if at}
    results = Result.objects.filter(run__in=runs, key__in=ranks)
    for key, run, result, scored, rank in results.values_list("key", "run", "pk", "scored", "rank"):
        ranks[key].append(RecentRank(run, result, runs[run], scored, rank))
    return {key: sorted(found, key=lambda each: each.at) for key, found in ranks.items()}


def failing(product: Product) -> Q:
    """Selects the questions that the newest live run scored and did not find in the top five."""
    newest = published().filter(product=product).values_list("pk", flat=True).first()
    missed = Result.objects.filter(Q(rank=None) | Q(rank__gt=TOP), run=newest, scored=True)
    return Q(key__in=missed.values("key"))


def suggest(question: Question) -> list[Suggestion]:
    return suggestions_for(question, _returned_chunks(question.product, bare_chunk_ids(question)))


def with_chunk_texts(product: Product) -> Q:
    """Selects the questions with a chunk id that has no quote yet, and has come back with its text."""
    candidates = list(product.questions.filter(WITH_BARE_CHUNK_ID).only("evidence", "product"))
    texts = _returned_chunks(product, {each for question in candidates for each in bare_chunk_ids(question)})
    return Q(pk__in=[question.pk for question in candidates if chunk_offers(question, texts)])


def brought_chunk_texts(run: Run) -> bool:
    """Whether it matched, by chunk id, a passage with text for a question that still has no quote."""
    if run.kind == Kind.BUILTIN:
        return False
    bare = run.product.questions.filter(WITH_BARE_CHUNK_ID).values("key")
    return run.results.filter(
        _HAS_TEXTS, key__in=bare, findings__contains=[{"matched_by": "chunk_id"}]
    ).exists()


def _returned_chunks(product: Product, chunk_ids: Collection[str]) -> ChunkTexts:
    """What an outside system last gave for these ids, also under no document for evidence that names none."""
    if not chunk_ids:
        return {}
    outside = product.runs.exclude(published_at=None).exclude(pipeline_config__kind=Kind.BUILTIN)
    runs = outside.order_by("-published_at").values_list("pk", flat=True)[:_SEARCHED_RUNS]
    hashes: dict[tuple[str, str | None], str] = {}
    with connection.cursor() as cursor:
        cursor.execute(_RETURNED_CHUNKS, [list(runs), list(chunk_ids)])
        for chunk_id, document, text_hash in cursor.fetchall():
            hashes[chunk_id, document] = hashes[chunk_id, None] = text_hash
    return hashes
