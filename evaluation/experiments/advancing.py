"""Runs a tenant's variants one at a time, oldest experiment first."""

from dataclasses import asdict
from datetime import timedelta
from statistics import fmean

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from evaluation.comparison.conclusion import overall
from evaluation.comparison.graded import sound_answers
from evaluation.comparison.pairing import pair
from evaluation.experiments.models import Experiment, State, Variant
from evaluation.runs.models import ENDED, Result, Run
from evaluation.runs.starting import start_variant
from pipelines.kinds import Kind
from questions.models import QuestionVersion
from tenants.errors import Refusal
from tenants.jobs import forget, wake
from tenants.messages import Message, message

LOOK_AGAIN = timedelta(minutes=1)


@transaction.atomic
def advance() -> None:
    """Sum up the variants whose run has ended, then start the next unless one is under way."""
    running = list(Experiment.objects.select_for_update().filter(status=State.RUNNING).order_by("pk"))
    if running:
        # A run that is deleted with its product never ends, and would hold up the other products.
        forget("experiments.advance", None)
        wake("experiments.advance", None, at=timezone.now() + LOOK_AGAIN)
    open_variants = Variant.objects.filter(ended=False)
    for variant in open_variants.filter(run__status__in=ENDED).select_related("run"):
        _sum_up(variant)
    if open_variants.filter(run__isnull=False).exists():
        return
    for experiment in running:
        if any(_start(variant) for variant in experiment.variants.filter(ended=False)):
            return
        experiment.status, experiment.finished_at = State.COMPLETED, timezone.now()
        experiment.save(update_fields=("status", "finished_at"))


def _start(variant: Variant) -> bool:
    experiment, pipeline = variant.experiment, variant.as_pipeline()
    if variant.kind != Kind.BUILTIN and not pipeline.pk:
        return _skip(variant, message("This pipeline was changed or deleted before its turn."))
    versions = list(QuestionVersion.objects.filter(pk__in=experiment.version_ids).order_by("pk"))
    try:
        variant.run = start_variant(
            experiment.product,
            pipeline,
            versions,
            experiment.corpus_version,
            experiment.include_generation,
            question_source=experiment.question_source,
        )
    except (ValidationError, Refusal) as error:
        reason = " ".join(error.messages) if isinstance(error, ValidationError) else error.detail
        return _skip(variant, message("This variant could not start: %(reason)s", reason=reason))
    variant.save(update_fields=("run",))
    return True


def _skip(variant: Variant, reason: Message) -> bool:
    Variant.objects.filter(pk=variant.pk).update(ended=True, error=reason.to_json())
    return False


def _sum_up(variant: Variant) -> None:
    figures = _figures(variant, variant.run) if variant.run and variant.run.metrics else {}
    Variant.objects.filter(pk=variant.pk).update(ended=True, **figures)


def _figures(variant: Variant, run: Run) -> dict[str, object]:
    """A result's seconds are what it costs from scratch, also where stored scores were reused."""
    costs = Result.objects.filter(run=run, error__isnull=True).values_list("seconds", "characters")
    seconds, characters = map(fmean, zip(*costs, strict=True))
    figures: dict[str, object] = {"seconds": seconds, "characters": characters}
    reference = Variant.objects.get(experiment=variant.experiment_id, number=0)
    if variant.number and reference.run and (pairs := pair(reference.run, run).scores):
        differences = {"search": overall(pairs), "answers": sound_answers(reference.run, run)}
        figures["compared"] = len(pairs)
        figures["differences"] = {respect: asdict(each) for respect, each in differences.items() if each}
    return figures
