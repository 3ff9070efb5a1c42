"""Replies: JSON whose times are in UTC, whatever zone the pages use."""

from datetime import UTC, datetime
from typing import Any

from rest_framework.renderers import JSONRenderer
from rest_framework.utils.encoders import JSONEncoder


class _UtcEncoder(JSONEncoder):
    def default(self, obj: Any) -> Any:
        return super().default(obj.astimezone(UTC) if isinstance(obj, datetime) else obj)


class UtcJSONRenderer(JSONRenderer):
    encoder_class = _UtcEncoder
