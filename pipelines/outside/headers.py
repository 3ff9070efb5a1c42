"""The secret headers of an outside pipeline. They can be replaced, and never read back."""

import json
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import Actor
from tenants.outbound import require_secret_again, validate_headers

if TYPE_CHECKING:
    from pipelines.models import Pipeline

MAX_HEADERS = 20


def stored_headers(pipeline: "Pipeline") -> dict[str, str]:
    return json.loads(pipeline.secret_headers or "{}")


def take_headers(pipeline: "Pipeline") -> None:
    """Move `headers` out of the settings, which viewers and runs see, to where they are encrypted."""
    headers = pipeline.config.pop("headers", None)
    if pipeline.secret_headers and pipeline.pk:
        stored = type(pipeline).objects.filter(pk=pipeline.pk).values_list("config__url", flat=True).first()
        url = pipeline.config.get("url", "")
        require_secret_again(stored or "", url, secret_given=headers is not None, field="headers")
    if headers is not None:
        pipeline.secret_headers = _encoded(headers)


@transaction.atomic
def replace_headers(actor: Actor, pipeline: "Pipeline", headers: Any) -> None:
    """Also for the live pipeline: a renewed key changes nothing that is measured."""
    pipeline.secret_headers = _encoded(headers)
    pipeline.save(update_fields=["secret_headers"])
    audit.record(
        actor, "pipeline.change", pipeline.slug, product=pipeline.product.slug, headers=list(headers)
    )


def _encoded(headers: Any) -> str:
    try:
        if not isinstance(headers, dict) or len(headers) > MAX_HEADERS:
            raise ValidationError(
                _("Give at most %(limit)s names with their values.") % {"limit": MAX_HEADERS}
            )
        validate_headers(headers)
    except ValidationError as error:
        raise ValidationError({"headers": error}) from None
    return json.dumps(headers) if headers else ""
