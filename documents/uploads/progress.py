"""How far an upload has come, and what became of its files."""

from dataclasses import dataclass

from django.db.models import Count

from documents.models import Upload, UploadItem
from tenants.messages import show

State = UploadItem.State
FAILURES_SHOWN = 200


@dataclass(frozen=True)
class Failure:
    document: str
    error: str | None


@dataclass(frozen=True)
class UploadReport:
    id: int
    finished: bool
    corpus_version: int | None
    done: int
    total: int
    """Grows when an archive or a corpus file is unpacked."""
    added: int
    replaced: int
    unchanged: int
    failed: int
    failures: list[Failure]


def report_on(upload: Upload) -> UploadReport:
    counts = dict(upload.items.exclude(state=State.UNPACKED).values_list("state").annotate(Count("pk")))
    failures = upload.items.filter(state=State.FAILED).order_by("pk").values_list("name", "error")
    total = sum(counts.values())
    return UploadReport(
        id=upload.pk,
        finished=upload.finished_at is not None,
        corpus_version=upload.corpus_version,
        done=total - sum(counts.get(state, 0) for state in UploadItem.UNREAD),
        total=total,
        added=counts.get(State.ADDED, 0),
        replaced=counts.get(State.REPLACED, 0),
        unchanged=counts.get(State.UNCHANGED, 0),
        failed=counts.get(State.FAILED, 0),
        failures=[Failure(name, show(error)) for name, error in failures[:FAILURES_SHOWN]],
    )
