"""Estimating, starting and cancelling a drafting."""

from dataclasses import asdict

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.models import Product
from questions.checking import lock_questions
from questions.drafting.excerpts import choose_excerpts
from questions.drafting.prompt import requests_for
from questions.models import Drafting, Question
from settings_app.claude.asking import NO_KEY, has_key
from settings_app.claude.estimates import Estimate, estimate
from settings_app.models import TenantSettings
from tenants.errors import Conflict
from tenants.jobs import wake
from tenants.quotas import check_quota

_TOKENS_PER_QUESTION = 250


def estimate_drafting(product: Product, per_document: int, documents: int) -> tuple[int, Estimate]:
    """How many documents would get questions, and what that would cost."""
    excerpts = choose_excerpts(product, per_document, documents)
    requests = requests_for(excerpts, TenantSettings.load().eval_judge_model, product.language)
    per_call = sum(each.answerable + each.unanswerable for each in excerpts) / max(1, len(excerpts))
    return len({each.document for each in excerpts}), estimate(
        requests, round(per_call * _TOKENS_PER_QUESTION)
    )


@transaction.atomic
def start_drafting(actor: Actor, product: Product, per_document: int, documents: int) -> Drafting:
    if not has_key():
        raise ValidationError(str(NO_KEY))
    lock_questions(product)
    if running := product.draftings.filter(status=Drafting.Status.RUNNING).first():
        raise Conflict(_("Claude is already drafting questions for this product."), id=running.pk)
    excerpts = choose_excerpts(product, per_document, documents)
    if not excerpts:
        raise ValidationError(_("Every document already has a question, or is too short for one."))
    expected = sum(each.answerable + each.unanswerable for each in excerpts)
    check_quota("questions", Question.objects.count() + expected)
    drafting = product.draftings.create(
        started_by=actor.name,
        model=TenantSettings.load().eval_judge_model,
        remaining=[asdict(excerpt) for excerpt in excerpts],
        total=len(excerpts),
    )
    record(actor, "drafting.start", drafting.pk, product=product.slug)
    wake("questions.draft", drafting.pk)
    return drafting


@transaction.atomic
def cancel_drafting(actor: Actor, drafting: Drafting) -> None:
    """The drafts so far stay."""
    running = Drafting.objects.filter(pk=drafting.pk, status=Drafting.Status.RUNNING)
    if not running.update(status=Drafting.Status.CANCELLED):
        raise Conflict(_("This drafting has already ended."))
    drafting.refresh_from_db()
    record(actor, "drafting.cancel", drafting.pk, product=drafting.product.slug)
