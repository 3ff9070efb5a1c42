"""What each tenant holds, copied to the public schema for AVS-IT's overview."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Now

from documents.usage import document_count, stored_bytes
from questions.models import Question
from tenants.context import current_tenant, served_tenants
from tenants.jobs import Queue
from tenants.models import Job, ProductState, Usage

MEASURE = "usage.measure"
OLDEST = timedelta(hours=6)


def measure_usage() -> Usage:
    held = {
        "documents": document_count(),
        "storage_bytes": stored_bytes(),
        "questions": Question.objects.count(),
    }
    return Usage.objects.update_or_create(tenant=current_tenant(), defaults=held)[0]


def refresh_usage() -> None:
    """Queue a measurement for each tenant that has had a run since its last one, or none for hours."""
    newer_run = ProductState.objects.filter(
        tenant=OuterRef("pk"), last_run_at__gt=OuterRef("usage__measured_at")
    )
    outdated = served_tenants().filter(
        Q(usage=None) | Q(usage__measured_at__lt=Now() - OLDEST) | Exists(newer_run),
        ~Exists(Job.objects.filter(tenant=OuterRef("pk"), name=MEASURE)),
    )
    # The next sweep sends them.
    Job.objects.bulk_create(
        Job(tenant_id=pk, name=MEASURE, queue=Queue.IO, due_at=Now())
        for pk in outdated.values_list("pk", flat=True)
    )
