"""Filtering by many values."""

import json
from collections.abc import Iterable

from django.db.models.expressions import RawSQL


def among(values: Iterable[str]) -> RawSQL:
    """For `__in`, as one parameter: thousands of placeholders cost more than the query itself."""
    return RawSQL("SELECT json_array_elements_text(%s::json)", [json.dumps(list(values))])
