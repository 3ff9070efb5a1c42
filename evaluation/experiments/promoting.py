"""Making a variant the live pipeline."""

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor
from evaluation.comparison.promotion import promote
from evaluation.experiments.models import Variant
from pipelines.editing import free_slug
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from tenants.errors import Conflict


def pipeline_to_promote(variant: Variant) -> Pipeline:
    pipeline = variant.as_pipeline()
    if not pipeline.pk:
        if variant.kind != Kind.BUILTIN:
            raise Conflict(_("This pipeline has been changed or deleted since the experiment."))
        pipeline.slug = free_slug(pipeline.product, variant.slug)
    return pipeline


@transaction.atomic
def promote_variant(actor: Actor, variant: Variant, *, force: bool = False) -> Pipeline:
    # Locked and read again, so that a double click saves one pipeline.
    variant.refresh_from_db(from_queryset=Variant.objects.select_for_update())
    variant.pipeline = pipeline = pipeline_to_promote(variant)
    promote(actor, pipeline, force=force)
    variant.save(update_fields=("pipeline",))
    return pipeline
