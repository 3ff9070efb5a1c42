"""Which run another is compared with."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.models import Product
from evaluation.comparison.models import PinnedBaseline
from evaluation.runs.models import Run
from evaluation.runs.state import published
from tenants.errors import Conflict


def baseline_for(run: Run) -> Run | None:
    """The product's pinned run, else the live run before this one. No run is its own baseline."""
    pinned = pinned_run(run.product)
    return pinned if pinned and pinned != run else previous_live_run(run)


def previous_live_run(run: Run) -> Run | None:
    moment = run.published_at or run.finished_at or timezone.now()
    return published().filter(product=run.product_id, published_at__lt=moment).first()


def pinned_run(product: Product) -> Run | None:
    return Run.objects.filter(pin__product=product).first()


@transaction.atomic
def pin(actor: Actor, product: Product, run: Run) -> None:
    if run.product_id != product.pk:
        raise ValidationError(_("This run belongs to another product."))
    if not run.metrics:
        raise Conflict(_("Only a run with figures can be the baseline."))
    if run.details_trimmed:
        raise Conflict(_("This run is too old to be the baseline: its details have been removed."))
    PinnedBaseline.objects.update_or_create(product=product, defaults={"run": run})
    record(actor, "baseline.pin", product.slug, run=str(run.pk))


@transaction.atomic
def unpin(actor: Actor, product: Product) -> None:
    if PinnedBaseline.objects.filter(product=product).delete()[0]:
        record(actor, "baseline.unpin", product.slug)
