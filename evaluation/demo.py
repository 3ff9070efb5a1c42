"""The demo tenant: a handbook that grows upload by upload, so that its trend comes from real runs."""

import json
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from accounts.actors import SYSTEM, Actor
from documents.corpus import has_pending_upload
from documents.models import Document, Product, Upload
from documents.uploads.accepting import accept_upload
from evaluation.runs.models import RETRIEVING
from pipelines.products import create_product
from questions.editing import create_question
from tenants.context import current_tenant
from tenants.jobs import wake
from tenants.models import Tenant
from tenants.provisioning import provision

TENANT, PRODUCT = "demo", "handbuch"
FOLDER = Path(settings.BASE_DIR, "resources", "demo")
HARMFUL_FILE = FOLDER / "archiv-2016-2025.md"
UPLOADS = (
    ("arbeitszeit", "urlaub-und-krankheit", "reisekosten", "preise", "lieferung-und-garantie"),
    ("it-sicherheit",),
    ("werft",),
    ("zusatzleistungen",),
)
# Automatic runs can be switched off, and then none comes.
_PATIENCE = timedelta(seconds=30)


def load_demo() -> Tenant:
    """The demo tenant, created if it is missing. Workers then build up its trend."""
    if tenant := Tenant.objects.filter(slug=TENANT).first():
        return tenant
    with provision(Tenant(slug=TENANT, name="Wolkenkuckuck Luftschlossbau")) as tenant:
        furnish()
    return tenant


def furnish() -> None:
    product = create_product(SYSTEM, PRODUCT, "Handbuch", "de")
    for line in (FOLDER / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        create_question(SYSTEM, product, json.loads(line))
    advance(product.pk)


@transaction.atomic
def advance(product_id: int) -> None:
    """Make the next upload, once the last one has been evaluated."""
    product = Product.objects.filter(pk=product_id).first()
    paths = _next_upload(product) if product else None
    if product and paths:
        if not _is_busy(product):
            _upload(SYSTEM, product, paths)
        wake("demo.advance", product_id, at=timezone.now() + timedelta(seconds=1))


def offers_harmful_upload(product: Product) -> bool:
    is_demo = (current_tenant().slug, product.slug) == (TENANT, PRODUCT)
    return is_demo and not product.documents.filter(name=HARMFUL_FILE.name).exists()


def upload_harmful_file(actor: Actor, product: Product) -> Upload:
    return _upload(actor, product, [HARMFUL_FILE])


def _next_upload(product: Product) -> list[Path] | None:
    known = set(Document.with_deleted.filter(product=product).values_list("name", flat=True))
    uploads = ([FOLDER / "handbook" / f"{stem}.md" for stem in stems] for stems in UPLOADS)
    return next((paths for paths in uploads if not any(path.name in known for path in paths)), None)


def _is_busy(product: Product) -> bool:
    if has_pending_upload(product) or product.runs.filter(status__in=RETRIEVING).exists():
        return True
    product.refresh_from_db()  # The upload may have been published a moment ago.
    just_changed = product.changed_at is not None and timezone.now() - product.changed_at < _PATIENCE
    return just_changed and not product.runs.filter(corpus_version=product.corpus_version).exists()


def _upload(actor: Actor, product: Product, paths: list[Path]) -> Upload:
    return accept_upload(actor, product, [(path.name, ContentFile(path.read_bytes())) for path in paths])
