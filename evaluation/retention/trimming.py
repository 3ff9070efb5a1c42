"""The daily removal of old result details, and of what is stored for nobody."""

from datetime import date, datetime, timedelta
from itertools import islice
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Mod
from django.utils import timezone
from django_tenants.utils import tenant_context

from documents.models import Product, Text, Upload, UploadItem
from documents.texts import text_hash
from evaluation.comparison.models import PinnedBaseline
from evaluation.grading import upkeep as grading_upkeep
from evaluation.retention.references import unused_texts
from evaluation.runs.models import ENDED, Result, Run
from evaluation.runs.state import graded, published
from pipelines import upkeep as pipeline_upkeep
from pipelines.models import Split
from questions.models import Question
from settings_app.claude.stored import forget_replies
from settings_app.models import TenantSettings
from tenants.context import served_tenants
from tenants.jobs import wake

RESULTS_PER_JOB = 20_000
TEXTS_AT_ONCE = 10_000
UPLOAD_REPORT_AGE = timedelta(days=7)
# Storing a text again renews its date, so one that is this old is part of no open transaction.
UNUSED_TEXT_AGE = timedelta(days=1)


def schedule_trimming() -> None:
    """Called every hour. Each tenant has its own hour of the day, which spreads the load."""
    for tenant in served_tenants().annotate(hour=Mod(F("pk"), 24)).filter(hour=timezone.now().hour):
        with tenant_context(tenant):
            wake("retention.trim")


def trim() -> None:
    cutoff = timezone.now() - timedelta(days=TenantSettings.load().retention_days)
    if _trim_runs(cutoff):
        wake("retention.trim")
        return
    # The uploads themselves stay: they tell how long a change has been waiting for its run.
    old_uploads = Upload.objects.filter(finished_at__lt=timezone.now() - UPLOAD_REPORT_AGE)
    UploadItem.objects.filter(upload__in=old_uploads).delete()
    _delete_unused_texts(timezone.localdate() - UNUSED_TEXT_AGE)
    grading_upkeep.trim(cutoff.date())
    asked = Question.objects.filter(active=True).values_list("question", flat=True)
    pipeline_upkeep.trim(cutoff.date(), map(text_hash, asked))


def _trim_runs(cutoff: datetime) -> bool:
    """Delete the results of some old runs, whose figures stay. True while there may be more."""
    old = Run.objects.filter(status__in=ENDED, finished_at__lt=cutoff, details_trimmed=False)
    deleted = 0
    for pk, count in old.exclude(pk__in=_baselines()).values_list("pk", "question_count"):
        with transaction.atomic():
            Run.objects.filter(pk=pk).update(details_trimmed=True)
            Result.objects.filter(run=pk).delete()
        deleted += count
        if deleted >= RESULTS_PER_JOB:
            return True
    return False


def _baselines() -> list[UUID]:
    """Each product's pinned run, its newest live run, the one before, and the newest graded one."""
    kept = list(PinnedBaseline.objects.values_list("run", flat=True))
    for product in Product.objects.all():
        for runs, count in ((published(), 2), (graded(), 1)):
            kept += runs.filter(product=product).values_list("pk", flat=True)[:count]
    return kept


def _delete_unused_texts(before: date) -> None:
    unused = iter(unused_texts(before))
    while batch := list(islice(unused, TEXTS_AT_ONCE)):
        with transaction.atomic():
            # Asked again under a lock, in case one has just been stored anew.
            texts = Text.objects.filter(hash__in=batch, stored_on__lt=before)
            gone = list(texts.select_for_update().values_list("hash", flat=True))
            if documents := set(Split.objects.filter(text_hash__in=gone).values_list("text_hash", flat=True)):
                pipeline_upkeep.forget(documents)
            forget_replies(gone)
            Text.objects.filter(hash__in=gone).delete()
