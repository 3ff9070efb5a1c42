"""Listing, saving and deleting a product's graders."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count

from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import Actor
from documents.models import Product
from graders.kinds import KINDS
from graders.models import Grader, GraderVersion
from tenants.errors import Conflict
from tenants.jobs import wake

MAX_GRADERS = 500


def graders_of(product: Product) -> list[Grader]:
    """All of them. The built-in ones come into being when they are first needed."""
    graders = list(product.grader_set.all())
    slugs = {grader.slug for grader in graders}
    missing = [
        Grader(product=product, slug=slug, kind=slug, active=kind.on_by_default, options=kind.clean({}))
        for slug, kind in KINDS.items()
        if kind.built_in and slug not in slugs
    ]
    if missing:
        Grader.objects.bulk_create(missing, ignore_conflicts=True)
        return list(product.grader_set.all())
    return graders


def thresholds_of(product_ids: Iterable[int]) -> dict[int, dict[str, float]]:
    """Today's thresholds of the graders that are switched on, by product and slug."""
    found: dict[int, dict[str, float]] = defaultdict(dict)
    for grader in Grader.objects.filter(product__in=list(product_ids), active=True).defer("options"):
        if grader.threshold is not None:
            found[grader.product_id][grader.slug] = grader.threshold
    return found


@transaction.atomic
def save_grader(actor: Actor, grader: Grader) -> Grader:
    """A new grader without a slug gets one from its name."""
    Product.objects.select_for_update(no_key=True).get(pk=grader.product_id)
    taken = {other.slug for other in graders_of(grader.product)}
    created = grader.pk is None
    if created and len(taken) >= MAX_GRADERS:
        raise Conflict(_("A product can have at most %(limit)s graders.") % {"limit": MAX_GRADERS})
    if created and grader.slug in taken:
        raise Conflict(_("This product already has a grader with this short name."))
    if not grader.slug:
        # Labels and figures go by slug, and a deleted grader's are not the new one's.
        taken.update(GraderVersion.objects.filter(product=grader.product).values_list("slug", flat=True))
        stem = slugify(grader.name.replace("ı", "i").replace("ß", "ss"))[:40] or slugify(grader.kind)
        candidates = chain([stem], (f"{stem}-{number}" for number in count(2)))
        grader.slug = next(slug for slug in candidates if slug not in taken)
    grader.full_clean(validate_constraints=False)
    grader.save()
    audit.record(actor, "grader.create" if created else "grader.change", grader, product=grader.product.slug)
    wake("grading.restate", grader.product_id)
    return grader


@transaction.atomic
def delete_grader(actor: Actor, grader: Grader) -> None:
    """Its versions and their verdicts stay."""
    if grader.built_in:
        raise Conflict(_("A built-in grader cannot be deleted. Switch it off instead."))
    audit.record(actor, "grader.delete", grader, product=grader.product.slug)
    wake("grading.restate", grader.product_id)
    grader.delete()
