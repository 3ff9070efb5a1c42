"""What AVS-IT allows a tenant to store."""

from typing import Literal

from django.utils.translation import gettext as _

from tenants.context import current_tenant
from tenants.errors import TooLarge


def check_quota(kind: Literal["documents", "storage", "questions"], total: int) -> None:
    """Refuse a change after which the tenant would hold `total` of this kind; storage counts bytes."""
    tenant = current_tenant()
    if kind == "documents" and total > tenant.max_documents:
        raise TooLarge(_("Your quota of %(limit)s documents is used up.") % {"limit": tenant.max_documents})
    if kind == "questions" and total > tenant.max_questions:
        raise TooLarge(_("Your quota of %(limit)s questions is used up.") % {"limit": tenant.max_questions})
    if kind == "storage" and total > tenant.max_storage_mb * 1024 * 1024:
        raise TooLarge(_("Your quota of %(limit)s MB is used up.") % {"limit": tenant.max_storage_mb})
