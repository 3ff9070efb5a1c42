"""Real users' questions and complaints, on their way to becoming test questions."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.models import Product
from questions.editing import Saved, create_question
from questions.limits import MAX_OPEN_INBOX_ITEMS
from questions.models import InboxItem
from questions.parsing import parse_fields
from tenants.errors import Conflict, TooLarge


@transaction.atomic
def post_to_inbox(
    actor: Actor, product: Product, question: str, answer: str = "", comment: str = ""
) -> InboxItem:
    question = parse_fields({"question": question})["question"]
    if product.inbox.filter(status=InboxItem.Status.OPEN).count() >= MAX_OPEN_INBOX_ITEMS:
        raise TooLarge(
            _("The inbox is full: it has %(limit)d open entries.") % {"limit": MAX_OPEN_INBOX_ITEMS}
        )
    item = product.inbox.create(question=question, answer=answer, comment=comment)
    record(actor, "inbox.post", item.pk, product=product.slug)
    return item


@transaction.atomic
def convert(actor: Actor, item: InboxItem, data: Mapping[str, Any]) -> Saved:
    """Make a test question of the entry. `data` adds to the question, or rewords it."""
    _move(item, InboxItem.Status.CONVERTED)
    saved = create_question(actor, item.product, {"question": item.question, **data})
    InboxItem.objects.filter(pk=item.pk).update(test_question=saved.question)
    return saved


@transaction.atomic
def set_dismissed(actor: Actor, item: InboxItem, dismissed: bool) -> None:
    item.status = InboxItem.Status.DISMISSED if dismissed else InboxItem.Status.OPEN
    _move(item, item.status)
    action = "inbox.dismiss" if dismissed else "inbox.reopen"
    record(actor, action, item.pk, product=item.product.slug)


@transaction.atomic
def delete_item(actor: Actor, item: InboxItem) -> None:
    record(actor, "inbox.delete", item.pk, product=item.product.slug)
    item.delete()


def _move(item: InboxItem, status: InboxItem.Status) -> None:
    unconverted = InboxItem.objects.filter(pk=item.pk).exclude(status=InboxItem.Status.CONVERTED)
    if not unconverted.update(status=status):
        raise Conflict(_("This entry has already been made a test question."))
