"""The ids of Claude's models."""

import re


def undated(model: str) -> str:
    """An id with a snapshot's date names the same model as the id without."""
    return re.sub(r"-[0-9]{8}\Z", "", model)
