"""A pipeline's settings in plain words."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from pipelines import catalogue
from pipelines.config import FUSIONS, RETRIEVERS, BuiltinConfig, Chunking
from pipelines.kinds import Kind


def describe(kind: str, config: Mapping[str, Any]) -> str:
    """One line, for lists."""
    if kind == Kind.HTTP:
        return f"{Kind.HTTP.label} · {urlsplit(config.get('url', '')).hostname}"
    if kind != Kind.BUILTIN:
        return str(Kind(kind).label)
    builtin = BuiltinConfig.from_json(config)
    ranking = _("With a second look") if builtin.ranker else _("No second look")
    return " · ".join([_passages(builtin.chunking), str(RETRIEVERS[builtin.retriever]), ranking])


def facts(kind: str, config: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Label and value of each setting that has an effect."""
    rows = [(_("Kind"), str(Kind(kind).label))]
    if kind == Kind.HTTP:
        rows.append((_("Address"), config.get("url", "")))
    if kind != Kind.BUILTIN:
        return rows
    builtin = BuiltinConfig.from_json(config)
    rows += [
        (_("Passages"), _passages(builtin.chunking)),
        (_("Search"), str(RETRIEVERS[builtin.retriever])),
    ]
    if builtin.retriever == "hybrid":
        rows.append((_("Merging of both searches"), str(FUSIONS[builtin.fusion])))
    if builtin.embeds and builtin.embedder:
        rows.append((_("Model for meaning"), catalogue.label(builtin.embedder)))
    return [
        *rows,
        (_("Shortlist"), str(builtin.candidates)),
        (_("Second look"), catalogue.label(builtin.ranker) if builtin.ranker else _("None")),
        (_("Instructions for answering"), builtin.prompt or _("Standard")),
    ]


def _passages(chunking: Chunking) -> str:
    match chunking.strategy:
        case "none":
            text = _("Whole documents")
        case "fixed" if chunking.overlap:
            text = _("Every %(words)d words, %(overlap)d overlapping")
        case "fixed":
            text = _("Every %(words)d words")
        case "paragraph":
            text = _("Paragraphs of up to %(words)d words")
        case _:
            text = _("Topics of up to %(words)d words")
    return text % {"words": chunking.words, "overlap": chunking.overlap}
