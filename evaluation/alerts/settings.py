"""Changing a tenant's settings, and what follows from that at once."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from accounts import audit
from accounts.actors import Actor
from documents.models import Product
from evaluation.runs.state import publish_state
from settings_app.models import TenantSettings
from tenants.jobs import wake


@transaction.atomic
def change_settings(actor: Actor, values: Mapping[str, Any]) -> TenantSettings:
    settings = TenantSettings.objects.select_for_update().get_or_create(pk=1)[0]
    thresholds = settings.thresholds
    changed = {name: value for name, value in values.items() if getattr(settings, name) != value}
    for name, value in changed.items():
        setattr(settings, name, value)
    settings.full_clean()
    if not changed:
        return settings
    settings.save()
    if "anthropic_api_key" in changed:
        changed["anthropic_api_key"] = bool(settings.anthropic_api_key)
    audit.record(actor, "settings.change", **changed)
    if settings.thresholds != thresholds:
        # By id, as everyone who locks several products does.
        for product in Product.objects.order_by("pk"):
            publish_state(product)
    if changed.get("eval_auto_after_upload"):
        wake("runs.start_due")
    return settings
