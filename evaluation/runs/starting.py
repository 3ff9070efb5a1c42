"""Starting a run: what it will measure is frozen here, and a worker is woken."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import Actor
from documents.corpus import ever_had_documents, has_pending_upload
from documents.models import Product
from evaluation.runs.models import RETRIEVING, QuestionSource, Run, Trigger, Workload
from evaluation.scoring.assessment import usable_evidence
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from pipelines.searching import queue_for
from questions.models import QuestionVersion
from questions.sources import questions_for_run
from questions.spec import QuestionSpec
from questions.versions import freeze
from tenants.errors import Conflict
from tenants.jobs import Queue, wake


@transaction.atomic
def start_run(
    actor: Actor,
    product: Product,
    *,
    pipeline: Pipeline | None = None,
    include_generation: bool = False,
    trigger: str = Trigger.MANUAL,
    specs: Sequence[QuestionSpec] | None = None,
) -> Run:
    """Take the tenant's run slot. `specs` are scored in place of the stored questions."""
    _refuse_while_busy()
    pipeline = pipeline or Pipeline.objects.get(product=product, live=True)
    _check_can_search(product, pipeline)
    source, versions = questions_to_score(product, specs)
    run = new_run(
        product,
        pipeline,
        versions,
        question_source=source,
        include_generation=include_generation,
        trigger=trigger,
        started_by=actor.name,
        live=pipeline.live and specs is None,
        holds_slot=True,
    )
    _take_slot(run)
    hand_over(run, versions)
    audit.record(actor, "run.start", run, product=product.slug, trigger=trigger)
    return run


@transaction.atomic
def start_variant(
    product: Product,
    pipeline: Pipeline,
    versions: Sequence[QuestionVersion],
    corpus_version: int,
    include_generation: bool = False,
    *,
    question_source: str = QuestionSource.DATABASE,
) -> Run:
    """One run of an experiment, at low priority. The pipeline need not be saved."""
    run = new_run(
        product,
        pipeline,
        versions,
        question_source=question_source,
        include_generation=include_generation,
        variant=True,
    )
    run.corpus_version = corpus_version
    run.save(force_insert=True)
    hand_over(run, versions)
    return run


def questions_to_score(
    product: Product, specs: Sequence[QuestionSpec] | None
) -> tuple[str, list[QuestionVersion]]:
    if specs is None:
        return questions_for_run(product)
    return QuestionSource.FILE, freeze(product, [spec for spec in specs if spec.active])


def new_run(product: Product, pipeline: Pipeline, versions: Sequence[QuestionVersion], **fields: Any) -> Run:
    """An unsaved run. Refuses questions of which it could measure nothing."""
    run = Run(
        product=product,
        pipeline_id=pipeline.pk,
        pipeline_slug=pipeline.slug,
        pipeline_config=pipeline.frozen(),
        corpus_version=product.corpus_version,
        question_count=len(versions),
        progress_total=len(versions),
        **fields,
    )
    if not versions:
        raise ValidationError(_("There are no active questions. Add some, then start again."))
    builtin = run.kind == Kind.BUILTIN
    if not run.include_generation and not any(
        usable_evidence(version.spec(), builtin=builtin) for version in versions
    ):
        raise ValidationError(
            _("No active question has evidence to look for. Give one a quote or a document.")
        )
    return run


def hand_over(run: Run, versions: Sequence[QuestionVersion], submitted: dict[str, Any] | None = None) -> None:
    ids = [version.pk for version in versions]
    Workload.objects.create(run=run, version_ids=ids, submitted=submitted)
    wake_run(run)


def wake_run(run: Run) -> None:
    queue = queue_for(run.kind)
    if run.variant and queue == Queue.LIVE:
        queue = Queue.BULK
    wake("runs.advance", str(run.pk), queue=queue)


def slot_holder() -> Run | None:
    return Run.objects.filter(holds_slot=True, status__in=RETRIEVING).first()


def awaits_upload(product: Product, accepted_by: datetime) -> bool:
    """Later uploads do not count, or a steady stream of them would hold a run back for ever."""
    return product.uploads.filter(finished_at=None, created_at__lte=accepted_by).exists()


def _check_can_search(product: Product, pipeline: Pipeline) -> None:
    if pipeline.kind == Kind.SUBMISSION:
        raise ValidationError(
            _("The results of “%(pipeline)s” are computed elsewhere. Submit them instead.")
            % {"pipeline": pipeline.slug}
        )
    # In this order, so that an upload that ends in between is seen by one check or the other.
    if pipeline.kind == Kind.BUILTIN and not (has_pending_upload(product) or ever_had_documents(product)):
        raise ValidationError(_("There are no documents yet. Upload some, then start again."))


def _refuse_while_busy() -> None:
    if holder := slot_holder():
        raise Conflict(
            _("Another evaluation is running. Wait for it to end, or cancel it."),
            run_id=str(holder.pk),
        )


def _take_slot(run: Run) -> None:
    """The unique index decides a race. A winner that has already ended leaves the slot free."""
    while True:
        try:
            with transaction.atomic():
                run.save(force_insert=True)
        except IntegrityError as error:
            if "one_run_slot" not in str(error):
                raise
            _refuse_while_busy()
        else:
            return
