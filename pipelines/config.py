"""The settings of a built-in pipeline: their defaults, their limits and their JSON form."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from pipelines import catalogue

STRATEGIES = {
    "paragraph": _("By paragraph"),
    "fixed": _("By a fixed number of words"),
    "semantic": _("Where the topic changes"),
    "none": _("Whole documents"),
}
RETRIEVERS = {
    "hybrid": _("By words and by meaning"),
    "bm25": _("By words"),
    "dense": _("By meaning"),
}
FUSIONS = {"scores": _("By their scores"), "ranks": _("By their ranks")}

MAX_WORDS = 5_000
MAX_CANDIDATES = 100
MAX_PROMPT_CHARACTERS = 8_000


@dataclass(frozen=True)
class Chunking:
    strategy: str = "paragraph"
    words: int = 250
    overlap: int = 0

    def key(self, embedder_key: str = "") -> str:
        """What the cuts are stored under: only the settings that the strategy reads."""
        words = self.words if self.strategy != "none" else 0
        overlap = self.overlap if self.strategy == "fixed" else 0
        key = catalogue.short_key(self.strategy, words, overlap)
        return key + embedder_key if self.strategy == "semantic" else key


@dataclass(frozen=True)
class BuiltinConfig:
    chunking: Chunking
    retriever: str
    fusion: str
    embedder: str | None
    ranker: str | None
    candidates: int
    prompt: str
    """Instructions for answering; empty for the standard ones. Retrieval never reads it."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "BuiltinConfig":
        """Fill in the defaults and trust the rest; `parse_config` is for what users send."""
        return cls(
            chunking=Chunking(**data.get("chunking", {})),
            retriever=data.get("retriever", "hybrid"),
            fusion=data.get("fusion", "scores"),
            embedder=data.get("embedder", catalogue.embedders()[0]),
            ranker=data.get("ranker", next(iter(catalogue.rankers()), None)),
            candidates=data.get("candidates", 10),
            prompt=data.get("prompt", ""),
        )

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def embeds(self) -> bool:
        return self.retriever != "bm25" or self.chunking.strategy == "semantic"

    @property
    def models(self) -> list[str]:
        """The models that this pipeline really runs."""
        return [name for name in (self.embeds and self.embedder, self.ranker) if name]


def parse_config(data: Mapping[str, Any]) -> BuiltinConfig:
    """Check settings from a user. Raises a `ValidationError` that is keyed by field."""
    chunking = data.get("chunking", {})
    if not isinstance(chunking, Mapping):
        raise ValidationError({"chunking": gettext("This must be a JSON object.")})
    unknown = [key for key in data if key not in BuiltinConfig.__annotations__]
    unknown += [f"chunking.{key}" for key in chunking if key not in Chunking.__annotations__]
    if unknown:
        raise ValidationError(
            gettext("A built-in pipeline has no setting named %(name)s."),
            params={"name": unknown[0][:100]},
        )
    config = BuiltinConfig.from_json(data)
    cutting = config.chunking
    problems = {
        "strategy": choice_problem(cutting.strategy, STRATEGIES),
        "words": number_problem(cutting.words, 1, MAX_WORDS),
        "retriever": choice_problem(config.retriever, RETRIEVERS),
        "fusion": choice_problem(config.fusion, FUSIONS),
        "candidates": number_problem(config.candidates, 1, MAX_CANDIDATES),
    }
    if not problems["words"]:
        # More would repeat every word in over five passages.
        most = cutting.words * 4 // 5 if cutting.strategy == "fixed" else MAX_WORDS
        problems["overlap"] = number_problem(cutting.overlap, 0, most)
    if config.embeds or config.embedder is not None:
        problems["embedder"] = choice_problem(config.embedder, catalogue.embedders())
    if config.ranker is not None:
        problems["ranker"] = choice_problem(config.ranker, catalogue.rankers())
    if not isinstance(config.prompt, str) or len(config.prompt) > MAX_PROMPT_CHARACTERS:
        problems["prompt"] = gettext("Enter a text of at most %(most)d characters.") % {
            "most": MAX_PROMPT_CHARACTERS
        }
    if errors := {field: problem for field, problem in problems.items() if problem}:
        raise ValidationError(errors)
    return config


def choice_problem(value: object, allowed: Collection[str]) -> str | None:
    if isinstance(value, str) and value in allowed:
        return None
    return gettext("Choose one of: %(choices)s.") % {"choices": ", ".join(allowed)}


def number_problem(value: object, least: int, most: int) -> str | None:
    if type(value) is int and least <= value <= most:
        return None
    return gettext("Enter a whole number from %(least)d to %(most)d.") % {
        "least": least,
        "most": most,
    }
