"""Creating, changing and deleting pipelines, and choosing the live one."""

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.models import Product
from pipelines.kinds import editor_role
from pipelines.models import Pipeline
from tenants.errors import Conflict


@transaction.atomic
def save_pipeline(actor: Actor, pipeline: Pipeline) -> Pipeline:
    actor.require(editor_role(pipeline.kind))
    action = "pipeline.change" if pipeline.pk else "pipeline.create"
    if pipeline.pk and _hold_unless_live(actor, pipeline).kind != pipeline.kind:
        raise ValidationError({"kind": _("The kind of a pipeline cannot be changed.")})
    pipeline.live = False
    pipeline.full_clean(validate_constraints=False)
    try:
        pipeline.save()
    except IntegrityError:
        raise Conflict(_("Another pipeline has this short name.")) from None
    record(actor, action, pipeline.slug, product=pipeline.product.slug, kind=pipeline.kind)
    return pipeline


@transaction.atomic
def delete_pipeline(actor: Actor, pipeline: Pipeline) -> None:
    """Past runs keep their copy of its settings."""
    _hold_unless_live(actor, pipeline).delete()
    record(actor, "pipeline.delete", pipeline.slug, product=pipeline.product.slug)


@transaction.atomic
def make_live(pipeline: Pipeline) -> None:
    """Switch without asking the gate. The caller checks the role and writes the audit entry."""
    Product.objects.select_for_update(no_key=True).get(pk=pipeline.product_id)
    siblings = Pipeline.objects.filter(product=pipeline.product_id)
    siblings.filter(live=True).update(live=False)
    if not siblings.filter(pk=pipeline.pk).update(live=True):
        raise _deleted()
    pipeline.live = True


def free_slug(product: Product, wanted: str) -> str:
    """`wanted`, or the first of `wanted-2`, `wanted-3` and so on that no pipeline has."""
    taken = set(product.pipelines.values_list("slug", flat=True))
    options = [wanted, *(f"{wanted[:44]}-{n}" for n in range(2, len(taken) + 3))]
    return next(slug for slug in options if slug not in taken)


def _hold_unless_live(actor: Actor, pipeline: Pipeline) -> Pipeline:
    """The stored row, locked, so that a promotion cannot slip in between."""
    stored = Pipeline.objects.select_for_update().filter(pk=pipeline.pk).first()
    if stored is None:
        raise _deleted()
    actor.require(editor_role(stored.kind))
    if stored.live:
        raise Conflict(_("The live pipeline cannot be changed or deleted. Copy it and promote the copy."))
    return stored


def _deleted() -> Conflict:
    return Conflict(_("This pipeline has been deleted."))
