"""Cancelling a run."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import Actor
from evaluation.runs import leases
from evaluation.runs.ending import end_grading, end_retrieval
from evaluation.runs.models import Run, Status
from tenants.errors import Conflict
from tenants.messages import message


@transaction.atomic
def cancel_run(actor: Actor, run: Run) -> Run:
    """Free the slot at once. A run that is being graded keeps its retrieval figures."""
    if claimed := leases.claim(str(run.pk)):
        end_retrieval(claimed, status=Status.CANCELLED, finished_at=timezone.now())
    elif not end_grading(run, message("Grading was cancelled.")):
        raise Conflict(_("This run has already ended."))
    audit.record(actor, "run.cancel", run)
    run.refresh_from_db()
    return run
