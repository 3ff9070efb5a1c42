"""Form fields that take what a browser sends and what the API sends."""

import json
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tenants.storable import is_storable

MAX_LINES = 500
MAX_LINE_LENGTH = 500
_MAX_DEPTH = 30


class TextField(forms.CharField):
    def __init__(self, *, rows: int = 2, max_length: int = 4000, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), max_length=max_length, **kwargs)

    def to_python(self, value: Any) -> str:
        if not isinstance(value, str | None):
            raise ValidationError(_("Enter text."))
        # Browsers send CRLF, which must not make a new version of an unchanged grader.
        return (super().to_python(value) or "").replace("\r\n", "\n")


class LinesField(forms.Field):
    """A list of texts, typed one per line."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": 3}), required=False, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        lines = value.splitlines() if isinstance(value, str) else value or []
        if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
            raise ValidationError(_("Enter a list of texts."))
        line_field = forms.CharField(max_length=MAX_LINE_LENGTH)
        lines = [line_field.clean(line) for line in lines if line.strip()]
        if len(lines) > MAX_LINES:
            raise ValidationError(_("At most %(limit)s are allowed.") % {"limit": MAX_LINES})
        return list(dict.fromkeys(lines))


class JsonField(forms.JSONField):
    """A JSON object or list that PostgreSQL can store."""

    def __init__(self, shape: type, *, max_length: int = 50_000, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.shape, self.longest = shape, max_length

    def bound_data(self, data: Any, initial: Any) -> Any:
        return forms.fields.InvalidJSONInput(data or "")

    def prepare_value(self, value: Any) -> Any:
        return json.dumps(value, ensure_ascii=False, indent=2) if isinstance(value, dict | list) else value

    def to_python(self, value: Any) -> Any:
        try:
            value = super().to_python(value)
            size = len(json.dumps(value, ensure_ascii=False, allow_nan=False).encode())
        except (ValueError, RecursionError) as error:
            raise ValidationError(self.error_messages["invalid"]) from error
        if not isinstance(value, self.shape | None):
            raise ValidationError(
                _("Enter a JSON object.") if self.shape is dict else _("Enter a JSON list.")
            )
        if size > self.longest or not _storable(value, _MAX_DEPTH):
            raise ValidationError(_("This is too long, is nested too deeply, or holds a NUL character."))
        return value


def _storable(value: Any, depth: int) -> bool:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return depth > 0 and all(_storable(part, depth - 1) for part in value)
    return not isinstance(value, str) or is_storable(value)
