"""Importing a file of questions: all of it, or nothing."""

from collections.abc import Mapping
from datetime import timedelta

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.limits import MEGABYTE
from documents.models import Product
from questions.checking import lock_questions
from questions.history import save_revisions
from questions.limits import MAX_FILE_BYTES
from questions.models import Edit, PendingImport, Question
from questions.parsing import printable
from questions.planning import Plan, plan_import
from questions.readers.reading import read_questions
from tenants.errors import Conflict, TooLarge
from tenants.quotas import check_quota

_PREVIEW_LIFETIME = timedelta(hours=12)
_MOST_PREVIEWS = 10


def receive(product: Product, file: UploadedFile, qrels: UploadedFile | None) -> PendingImport:
    """The uploaded files, not saved."""
    for upload in filter(None, (file, qrels)):
        if (upload.size or 0) > MAX_FILE_BYTES:
            raise TooLarge(
                _("%(name)s is larger than %(limit)d MB. Split it.")
                % {"name": printable(upload.name), "limit": MAX_FILE_BYTES // MEGABYTE}
            )
    return PendingImport(
        product=product,
        name=printable(file.name, 200),
        data=file.read(),
        qrels=qrels.read() if qrels else None,
    )


def keep_for_preview(upload: PendingImport) -> None:
    """Store the upload until it is confirmed, and drop those that never were."""
    recent = PendingImport.objects.filter(created_at__gt=timezone.now() - _PREVIEW_LIFETIME)
    kept = recent.order_by("-created_at")[: _MOST_PREVIEWS - 1]
    PendingImport.objects.exclude(pk__in=kept.values("pk")).delete()
    upload.save()


def import_questions(
    actor: Actor,
    upload: PendingImport,
    *,
    columns: Mapping[str, str] | None = None,
    dry_run: bool = False,
    previewed: str | None = None,
) -> Plan:
    """Nothing is saved if the plan's reading has errors. `previewed` is a plan's fingerprint."""
    product = upload.product
    qrels = None if upload.qrels is None else bytes(upload.qrels)
    reading = read_questions(bytes(upload.data), product.language, qrels=qrels, columns=columns)
    with transaction.atomic():
        lock_questions(product)
        plan = plan_import(product, reading)
        for problems in (reading.errors, reading.warnings):
            problems.sort(key=lambda problem: problem.row or 0)
        if reading.errors:
            return plan
        if created := plan.counts()["created"]:
            check_quota("questions", Question.objects.count() + created)
        if dry_run:
            return plan
        if previewed not in (None, plan.fingerprint()):
            raise Conflict(_("Something has changed since the preview. Check it again."))
        revisions = [step.revision for step in plan.steps if step.action != "unchanged"]
        save_revisions(revisions, Edit.Origin.IMPORT, actor.name)
        record(actor, "question.import", upload.name, product=product.slug, **plan.counts())
    return plan
