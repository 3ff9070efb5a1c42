"""A drafting's job: a slice of excerpts at a time. Replies are stored, so repeating a slice is free."""

from dataclasses import asdict

from django.db import transaction
from django.db.models import QuerySet

from documents.corpus import corpus_at
from questions.checking import lock_questions
from questions.drafting.excerpts import Excerpt
from questions.drafting.prompt import requests_for
from questions.drafting.verifying import store_drafts
from questions.models import Drafting
from settings_app.claude.asking import Batch, ask_many
from tenants.jobs import wake
from tenants.messages import message

_SLICE = 48


def advance(drafting_id: int) -> None:
    running = _running(drafting_id)
    drafting = running.select_related("product").first()
    if drafting is None:
        return
    product = drafting.product
    taken = [Excerpt(**stored) for stored in drafting.remaining[:_SLICE]]
    held = corpus_at(product, product.corpus_version, [excerpt.document for excerpt in taken])
    # A text that was deleted, replaced or switched off meanwhile is not sent.
    hashes = {document.text_hash for document in held}
    sent = [excerpt for excerpt in taken if excerpt.text_hash in hashes]
    batch = ask_many(
        requests_for(sent, drafting.model, product.language), str(drafting), wanted=running.exists
    )
    with transaction.atomic():
        lock_questions(product)
        current = running.select_for_update().first()
        if current and current.remaining == drafting.remaining:
            _take(drafting, sent, batch)


def give_up(drafting_id: int) -> None:
    error = message("Drafting stopped because of an internal error. The drafts so far are kept.")
    _running(drafting_id).update(status=Drafting.Status.FAILED, error=error.to_json())


def _running(drafting_id: int) -> QuerySet[Drafting]:
    return Drafting.objects.filter(pk=drafting_id, status=Drafting.Status.RUNNING)


def _take(drafting: Drafting, sent: list[Excerpt], batch: Batch) -> None:
    replies = list(zip(sent, batch.replies, strict=True))
    store_drafts(
        drafting, [(excerpt, reply.content) for excerpt, reply in replies if reply and not reply.error]
    )
    errors = [reply.error for reply in batch.replies if reply and reply.error]
    drafting.failed += len(errors)
    drafting.remaining[:_SLICE] = [asdict(excerpt) for excerpt, reply in replies if reply is None]
    if error := batch.stopped or next(iter(errors), None):
        drafting.error = error.to_json()
    if batch.stopped or drafting.failed == drafting.total:
        drafting.status = Drafting.Status.FAILED
    elif drafting.remaining:
        wake("questions.draft", drafting.pk, at=batch.resume_at)
    else:
        drafting.status = Drafting.Status.COMPLETED
    drafting.save()
