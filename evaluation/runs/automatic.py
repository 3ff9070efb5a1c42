"""Runs that follow a change of documents or of the live pipeline."""

from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, Min, OuterRef, QuerySet, Subquery
from django.utils import timezone

from accounts.actors import SYSTEM
from documents.models import Product, Upload
from evaluation.runs.models import Phase, Run, Status, Trigger
from evaluation.runs.starting import awaits_upload, slot_holder, start_run, wake_run
from evaluation.runs.state import publish_state, published
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from settings_app.models import TenantSettings
from tenants.context import current_tenant
from tenants.errors import Conflict
from tenants.jobs import forget, wake
from tenants.models import ProductState

GATHERING = timedelta(seconds=30)
"""Uploads that arrive this soon after a change are read first, so that one run covers them all."""
SHORTEST_PAUSE = timedelta(seconds=30)
LONGEST_PAUSE = timedelta(hours=1)


def start_due() -> None:
    """Called after every change, and whenever the slot frees, so no change is ever dropped."""
    if holder := slot_holder():
        _release_from_upload(holder)
    else:
        _start_longest_waiting()
    for product in _newly_outdated():
        publish_state(product)


@transaction.atomic
def _release_from_upload(run: Run) -> None:
    # The lock waits for a worker that is deciding, at this moment, to let the run wait.
    queued = Run.objects.filter(pk=run.pk, status=Status.QUEUED)
    phase = queued.select_for_update().values_list("phase", flat=True).first()
    if phase == Phase.UPLOAD and not awaits_upload(run.product, run.created_at):
        queued.update(phase=Phase.QUESTIONS)
        wake_run(run)


@transaction.atomic
def _start_longest_waiting() -> None:
    # One look at a time, or a slow one would start again what a quick one has already evaluated.
    after_upload = TenantSettings.objects.select_for_update().get_or_create(pk=1)[0].eval_auto_after_upload
    attempts = Run.objects.filter(product=OuterRef("product"), live=True).order_by("-created_at")
    pipelines = (
        Pipeline.objects.filter(live=True)
        .exclude(kind=Kind.SUBMISSION)
        .annotate(
            tried_version=Subquery(attempts.values("corpus_version")[:1]),
            tried_pipeline=Subquery(attempts.values("pipeline")[:1]),
            tried_at=Subquery(attempts.values("created_at")[:1]),
        )
        .select_related("product")
    )
    due = []
    for pipeline in pipelines:
        product = pipeline.product
        if after_upload and product.corpus_version > (pipeline.tried_version or 0):
            due.append((_waiting_since(product, pipeline.tried_version or 0), pipeline, Trigger.UPLOAD))
        elif pipeline.tried_at and pipeline.tried_pipeline != pipeline.pk:
            due.append((pipeline.tried_at, pipeline, Trigger.MANUAL))
    for since, pipeline, trigger in sorted(due, key=lambda entry: entry[0]):
        if awaits_upload(pipeline.product, since + GATHERING):
            continue
        try:
            start_run(SYSTEM, pipeline.product, trigger=trigger)
        except ValidationError:
            _look_again(since)
            continue
        except Conflict:
            pass
        return


def _look_again(waiting_since: datetime) -> None:
    """A change waits for questions to evaluate it with. The longer it has, the less often we look."""
    now = timezone.now()
    pause = min(max((now - waiting_since) / 10, SHORTEST_PAUSE), LONGEST_PAUSE)
    forget("runs.look_again")
    wake("runs.look_again", at=now + pause)


def _waiting_since(product: Product, tried_version: int) -> datetime:
    """The first unevaluated change counts, or a product that keeps changing would never be first."""
    uploads = Upload.objects.filter(product=product, corpus_version__gt=tried_version)
    first = uploads.aggregate(at=Min("finished_at"))["at"]
    return first or product.changed_at or product.created_at


def _newly_outdated() -> QuerySet[Product]:
    """Products whose documents changed after their newest run, and that still show as current."""
    current = ProductState.objects.filter(tenant=current_tenant(), product=OuterRef("slug"), stale=False)
    measured = published().filter(product=OuterRef("pk")).values("corpus_version")[:1]
    return Product.objects.filter(Exists(current), corpus_version__gt=Subquery(measured))
