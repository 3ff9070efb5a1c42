"""PostgreSQL holds neither NUL nor half of a surrogate pair, and its JSON has no NaN or infinity."""

import math
import re
from typing import Any

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def is_storable(text: str) -> bool:
    """For input that its sender can correct."""
    return not _UNSTORABLE.search(text)


def storable(value: Any) -> Any:
    """A text or JSON value, mended. For replies of other systems, which are better kept than refused."""
    match value:
        case str():
            return value.encode(errors="replace").decode().replace("\0", " ")
        case float() if not math.isfinite(value):
            return None
        case dict():
            return {storable(key): storable(inner) for key, inner in value.items()}
        case list() | tuple():
            return [storable(inner) for inner in value]
    return value
