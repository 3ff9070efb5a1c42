"""Starting, cancelling and deleting experiments."""

from collections.abc import Sequence
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.corpus import ever_had_documents, has_pending_upload
from documents.models import Product
from evaluation.experiments.grid import MAX_VARIANTS, Grid, effective, expand, too_many
from evaluation.experiments.models import Experiment, State, Variant
from evaluation.runs.cancelling import cancel_run
from evaluation.runs.starting import new_run
from pipelines.config import BuiltinConfig
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from questions.sources import questions_for_run
from tenants.errors import Conflict
from tenants.jobs import wake

MAX_RUNNING = 5


@transaction.atomic
def start_experiment(
    actor: Actor,
    product: Product,
    *,
    grid: Grid,
    pipelines: Sequence[Pipeline] = (),
    name: str = "",
    include_generation: bool = False,
) -> Experiment:
    """Try the grid's combinations and the saved `pipelines` against the live pipeline."""
    product.refresh_from_db()
    if grid.get("prompt") and not include_generation:
        raise ValidationError(_("Instructions change only the answers. Have the answers graded too."))
    tried = _pipelines_to_try(product, grid, pipelines)
    if any(pipeline.kind == Kind.BUILTIN for pipeline in tried) and not ever_had_documents(product):
        raise ValidationError(_("Upload documents first: the built-in search has nothing to look in."))
    source, versions = questions_for_run(product)
    new_run(product, tried[-1], versions, include_generation=include_generation)  # Refuses as a run would.
    if has_pending_upload(product):
        raise Conflict(_("An upload is still being read. Start the experiment when it is ready."))
    if Experiment.objects.filter(status=State.RUNNING).count() >= MAX_RUNNING:
        raise Conflict(_("Several experiments are waiting already. Let one finish, or cancel it."))

    experiment = Experiment.objects.create(
        product=product,
        name=name,
        corpus_version=product.corpus_version,
        version_ids=[version.pk for version in versions],
        question_source=source,
        include_generation=include_generation,
        started_by=actor.name,
    )
    Variant.objects.bulk_create(
        Variant(
            experiment=experiment,
            number=number,
            kind=pipeline.kind,
            config=pipeline.frozen()["config"],
            pipeline=pipeline if pipeline.pk else None,
            slug=pipeline.slug or f"experiment-{experiment.pk}-{number}",
        )
        for number, pipeline in enumerate(tried)
    )
    record(actor, "experiment.start", experiment.pk, product=product.slug, variants=len(tried) - 1)
    wake("experiments.advance")
    return experiment


@transaction.atomic
def rename_experiment(actor: Actor, experiment: Experiment, name: str) -> None:
    experiment.name = name
    experiment.save(update_fields=("name",))
    record(actor, "experiment.rename", experiment.pk, product=experiment.product.slug)


@transaction.atomic
def cancel_experiment(actor: Actor, experiment: Experiment) -> None:
    """The variants that have ended keep their figures."""
    running = Experiment.objects.filter(pk=experiment.pk, status=State.RUNNING)
    if not running.update(status=State.CANCELLED, finished_at=timezone.now()):
        raise Conflict(_("This experiment has ended already."))
    experiment.refresh_from_db()
    for variant in experiment.variants.filter(ended=False).select_related("run"):
        if variant.run:
            with suppress(Conflict):  # It ended by itself just now.
                cancel_run(actor, variant.run)
    record(actor, "experiment.cancel", experiment.pk, product=experiment.product.slug)
    wake("experiments.advance")


@transaction.atomic
def delete_experiment(actor: Actor, experiment: Experiment) -> None:
    """Its runs stay, as any of them can be a baseline."""
    with suppress(Conflict):
        cancel_experiment(actor, experiment)
    record(actor, "experiment.delete", experiment.pk, product=experiment.product.slug)
    experiment.delete()


def base_config(product: Product) -> BuiltinConfig:
    """What the grid varies: the live settings, or the defaults where an outside system is live."""
    live = product.pipelines.get(live=True)
    return BuiltinConfig.from_json(live.config if live.kind == Kind.BUILTIN else {})


def _pipelines_to_try(product: Product, grid: Grid, saved: Sequence[Pipeline]) -> list[Pipeline]:
    """The reference, then each pipeline that differs from all before it."""
    if any(pipeline.kind == Kind.SUBMISSION for pipeline in saved):
        raise ValidationError(_("A pipeline of submitted results cannot be run from here."))
    base = base_config(product)
    reference = product.pipelines.get(live=True)
    if reference.kind == Kind.SUBMISSION:
        reference = Pipeline(product=product, config=base.as_json())
    points = [Pipeline(product=product, config=config.as_json()) for config in expand(base, grid)]

    distinct: dict[object, Pipeline] = {}
    for pipeline in (reference, *saved, *points):
        builtin = pipeline.kind == Kind.BUILTIN
        distinct.setdefault(
            effective(BuiltinConfig.from_json(pipeline.config)) if builtin else pipeline, pipeline
        )
    if len(distinct) < 2:
        raise ValidationError(_("Choose at least one setting that differs from the live pipeline."))
    if len(distinct) - 1 > MAX_VARIANTS:
        raise too_many()
    return list(distinct.values())
