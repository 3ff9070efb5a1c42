"""A worker writes to a run only while it holds the run's lease."""

from typing import Any
from uuid import uuid4

from evaluation.runs.models import RETRIEVING, Run


class LeaseLostError(Exception):
    """The run was cancelled or deleted, or another worker has taken it over."""


def claim(run_id: str) -> Run | None:
    """Take the run over from whoever had it. None once its retrieval has ended."""
    lease = uuid4()
    if not Run.objects.filter(pk=run_id, status__in=RETRIEVING).update(lease=lease):
        return None
    return Run.objects.select_related("product").filter(pk=run_id, lease=lease).first()


def write(run: Run, **fields: Any) -> None:
    """Change the run. In a transaction, this also keeps the lease from being revoked."""
    held = Run.objects.filter(pk=run.pk, lease=run.lease, status__in=RETRIEVING)
    if not held.update(**{"lease": run.lease, **fields}):
        raise LeaseLostError
    for name, value in fields.items():
        setattr(run, name, value)
