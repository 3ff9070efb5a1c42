"""Expands lists of settings into every combination that would behave differently."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from pipelines.config import BuiltinConfig, Chunking, parse_config

Grid = Mapping[str, Sequence[Any]]

CHUNKING_AXES = ("strategy", "words", "overlap")
AXES = (*CHUNKING_AXES, "retriever", "fusion", "embedder", "ranker", "candidates", "prompt")
MAX_VARIANTS = 48
# Many combinations turn out to be the same variant, so more than that are looked at.
MAX_COMBINATIONS = 2_000


def expand(base: BuiltinConfig, grid: Grid) -> list[BuiltinConfig]:
    """An axis that is left out keeps the value in `base`."""
    if unknown := grid.keys() - set(AXES):
        said = _("%(name)s cannot be varied. Choose from: %(choices)s.")
        raise ValidationError(said % {"name": min(unknown)[:100], "choices": ", ".join(AXES)})
    axes = {name: grid[name] for name in AXES if grid.get(name)}
    if math.prod(map(len, axes.values())) > MAX_COMBINATIONS:
        raise too_many()
    distinct: dict[BuiltinConfig, BuiltinConfig] = {}
    for values in product(*axes.values()) if axes else ():
        config = _with(base, dict(zip(axes, values, strict=True)))
        distinct.setdefault(effective(config), config)
    return list(distinct.values())


def effective(config: BuiltinConfig) -> BuiltinConfig:
    """The same behaviour, with every setting that has no effect blanked."""
    cutting = config.chunking
    return replace(
        config,
        chunking=Chunking(
            cutting.strategy,
            cutting.words if cutting.strategy != "none" else 0,
            cutting.overlap if cutting.strategy == "fixed" else 0,
        ),
        fusion=config.fusion if config.retriever == "hybrid" else "",
        embedder=config.embedder if config.embeds else None,
    )


def too_many() -> ValidationError:
    said = _("An experiment can try at most %(most)d variants. Choose fewer settings.")
    return ValidationError(said % {"most": MAX_VARIANTS})


def _with(base: BuiltinConfig, values: Mapping[str, Any]) -> BuiltinConfig:
    settings = base.as_json()
    if settings["embedder"] is None:
        del settings["embedder"]  # A variant that needs one takes the default.
    for name, value in values.items():
        (settings["chunking"] if name in CHUNKING_AXES else settings)[name] = value
    return parse_config(settings)
