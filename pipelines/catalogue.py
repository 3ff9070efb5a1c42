"""The models that AVS-IT offers. A name that is not listed here is never loaded."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from huggingface_hub import try_to_load_from_cache

WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class ModelRef:
    """One exact set of weights."""

    name: str
    revision: str

    def key(self, prefix: str = "") -> str:
        """What this model's results are stored under."""
        return short_key(self.name) + short_key(self.revision) + short_key(prefix)


def embedders() -> list[str]:
    """The first is the default."""
    return list(_pins(settings.AVS_EMBEDDERS))


def rankers() -> list[str]:
    """The first is the default."""
    return list(_pins(settings.AVS_RANKERS))


def label(name: str) -> str:
    return name.rpartition("/")[2]


def pinned_revision(name: str) -> str | None:
    """The commit that AVS-IT gave as `NAME@REVISION`."""
    return _pins([*settings.AVS_EMBEDDERS, *settings.AVS_RANKERS]).get(name)


def cached_folder(name: str, revision: str | None) -> Path | None:
    """Where this host keeps the model; the folder is named after the commit."""
    weights = try_to_load_from_cache(name, WEIGHTS, revision=revision)
    return Path(weights).parent if isinstance(weights, str) else None


def current_revision(name: str) -> str | None:
    """The commit that a run started now would use, if that is known without a download."""
    pinned = pinned_revision(name)
    folder = cached_folder(name, pinned)
    return folder.name if folder else pinned


def prefixes(name: str) -> tuple[str, str]:
    """What an embedder was trained to see before a question, and before a passage."""
    return ("query: ", "passage: ") if "e5" in label(name).lower().split("-") else ("", "")


def short_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def _pins(entries: list[str]) -> dict[str, str | None]:
    parts = (entry.strip().partition("@") for entry in entries)
    return {name: revision or None for name, _, revision in parts}
