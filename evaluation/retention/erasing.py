"""Erasing a document: its text goes from everywhere, and every score stays as it was."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.models import Document, DocumentVersion, Product, Text, Upload, UploadItem
from documents.quotes import SearchableText, is_short
from documents.switching import delete_documents
from documents.texts import load_texts, store_texts, text_hash
from evaluation.grading import upkeep as grading_upkeep
from evaluation.retention.echoes import contents, echoing
from evaluation.retention.quotes import erase_quotes, reference_answers
from evaluation.retention.references import held_elsewhere
from evaluation.review.labelling import forget_notes
from evaluation.review.models import Label
from evaluation.runs.models import ENDED, Result
from pipelines import upkeep as pipeline_upkeep
from pipelines.models import Erasure
from questions.finding import QuoteFinder
from questions.models import Drafting, InboxItem
from tenants.errors import Conflict

_PASSAGES = """
    SELECT DISTINCT passage ->> 'hash', passage ->> 'document' IS NOT NULL
    FROM runs_result JOIN runs_run run ON run.id = run_id,
        jsonb_array_elements(retrieved || candidates) passage
    WHERE product_id = %(product)s AND passage ->> 'hash' IS NOT NULL
        AND coalesce(passage ->> 'document', %(name)s) = %(name)s
"""
_RESULTS_THAT_SAW = """
    SELECT result.id FROM runs_result result, jsonb_array_elements(retrieved) passage
    WHERE passage ->> 'document' = %s OR passage ->> 'hash' = ANY(%s)
"""


@dataclass(frozen=True)
class Erased:
    versions: int
    results: int
    questions: int
    copies: list[str]
    """Other documents that have or had the very same text, and keep it."""


@transaction.atomic
def erase_document(actor: Actor, product: Product, name: str) -> Erased:
    """Also for a document that was deleted earlier, or that only an outside system's results name."""
    name = unicodedata.normalize("NFC", name)
    _require_quiet(product)
    versions = DocumentVersion.objects.filter(document__product=product, document__name=name)
    wholes = list(versions.values_list("text_hash", flat=True))
    texts = [SearchableText(text) for text in load_texts(wholes).values()]
    known = _remove(actor, product, name)
    copies = dict(
        DocumentVersion.objects.filter(text_hash__in=wholes).values_list("document__name", "text_hash")
    )

    own = set(wholes) - set(copies.values())
    named, nameless = _returned_passages(product, name)
    quotable = texts or [SearchableText(text) for text in load_texts(named).values()]
    echoes = echoing(product, quotable, chain(nameless.values(), _written_about(product)))
    returned = named | _taken_from(texts, echoes, nameless)
    derived = own | returned | pipeline_upkeep.forget(own)
    hashes = derived - held_elsewhere(derived, product.pk, name)
    saw = Q(pk__in=RawSQL(_RESULTS_THAT_SAW, [name, list(hashes)]))
    concerned = Result.objects.filter(saw | Q(answer__in=set(map(text_hash, echoes))), run__product=product)
    # By key, because some are found by the answers that are about to go.
    results = Result.objects.filter(pk__in=list(concerned.values_list("pk", flat=True)))
    questions = erase_quotes(product, name, quotable, echoes)
    erased = Erased(len(wholes), results.count(), questions, sorted(copies))
    if not (known or returned or erased.results or erased.questions):
        raise ValidationError({"document": _("Nothing is stored under the name %(name)s.") % {"name": name}})
    grading_upkeep.forget(results, derived)
    forget_notes(results)
    for rows, field in _remarks(product):
        rows.filter(**{f"{field}__in": echoes}).update(**{field: ""})
    Text.objects.filter(hash__in=hashes | _erase_answers(results)).update(content="")
    Erasure.objects.create()  # Tells every process to drop the texts that it keeps in memory.
    record(actor, "document.erase", name, product=product.slug, versions=erased.versions)
    return erased


def _require_quiet(product: Product) -> None:
    """A worker that holds the text in memory would store it again, so none may be at work.

    Texts are shared by all products, and the locks hold off their new uploads and runs.
    """
    list(Product.objects.select_for_update().order_by("pk").values_list("pk"))
    if Upload.objects.filter(finished_at=None).exists():
        raise Conflict(_("An upload is being read. Erase the document when that is done."))
    if product.draftings.filter(status=Drafting.Status.RUNNING).exists():
        raise Conflict(_("Questions are being drafted. Erase the document when that is done."))
    experimenting = product.experiments.filter(finished_at=None).exists()
    if experimenting or product.runs.exclude(status__in=ENDED).exists():
        raise Conflict(_("A run is under way. Wait for it or cancel it, then erase the document."))


def _remove(actor: Actor, product: Product, name: str) -> bool:
    """True if it was known. Past corpora keep its name, so that old comparisons still say what changed."""
    documents = Document.with_deleted.filter(product=product, name=name)
    ids = list(documents.values_list("pk", flat=True))
    delete_documents(actor, product, ids)
    documents.delete()
    UploadItem.objects.filter(upload__product=product, name=name).delete()
    return bool(ids)


def _returned_passages(product: Product, name: str) -> tuple[set[str], dict[str, str]]:
    """The hashes of what runs got back under this name, and by hash the texts that came without a name."""
    with connection.cursor() as cursor:
        cursor.execute(_PASSAGES, {"product": product.pk, "name": name})
        rows = cursor.fetchall()
    named = {each for each, has_name in rows if has_name}
    return named, load_texts(each for each, has_name in rows if not has_name)


def _taken_from(texts: Sequence[SearchableText], echoes: set[str], nameless: dict[str, str]) -> set[str]:
    finder = QuoteFinder([text for text in nameless.values() if not is_short(text)])
    inside = {passage for text in texts for passage in finder.quotes_in(text)}
    return {each for each, text in nameless.items() if text in inside or text in echoes}


def _written_about(product: Product) -> Iterator[str]:
    """What people and chatbots wrote, and may have copied from a document without naming it."""
    yield from contents(Result.objects.filter(run__product=product).values_list("answer", flat=True))
    yield from reference_answers(product)
    for rows, field in _remarks(product):
        yield from rows.exclude(**{field: ""}).values_list(field, flat=True)


def _remarks(product: Product) -> list[tuple[QuerySet[Any], str]]:
    inbox = InboxItem.objects.filter(product=product)
    return [(inbox, "answer"), (inbox, "comment"), (Label.objects.filter(product=product), "note")]


def _erase_answers(results: QuerySet[Result]) -> set[str]:
    """Take the answers from these results, and return those that no other result has given too."""
    answered = results.exclude(answer=None)
    answers = set(answered.values_list("answer", flat=True))
    answered.update(answer=store_texts([""])[0])
    results.exclude(tool_calls=[]).update(tool_calls=[])
    shared = Result.objects.filter(answer__in=answers).values_list("answer", flat=True)
    return set(filter(None, answers - set(shared)))
