"""Anthropic's list prices of January 2027, in US dollars for a million tokens."""

from dataclasses import dataclass
from decimal import Decimal

from settings_app.model_ids import undated


@dataclass(frozen=True, slots=True)
class Tokens:
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0


@dataclass(frozen=True, slots=True)
class Price:
    input: Decimal
    output: Decimal
    cache_read: Decimal


def _price(*dollars: str) -> Price:
    return Price(*map(Decimal, dollars))


_PRICES = {
    "claude-opus-5-6": _price("4", "20", "0.2"),
    "claude-opus-5-5": _price("4", "20", "0.2"),
    "claude-sonnet-5-6": _price("2", "10", "0.1"),
    "claude-sonnet-5-5": _price("2", "10", "0.2"),
    "claude-sonnet-5": _price("2", "10", "0.2"),
    "claude-sonnet-4-6": _price("3", "15", "0.3"),
    "claude-haiku-5-5": _price("0.1", "0.5", "0.01"),
    "claude-haiku-4-5": _price("1", "5", "0.1"),
    **dict.fromkeys(
        ["claude-opus-5", "claude-opus-4-8", "claude-opus-4-7", "claude-opus-4-6"],
        _price("5", "25", "0.5"),
    ),
}
_LONG_PROMPT_TOKENS = 100_000
_LONG_PROMPT_PRICES = {"claude-haiku-5-5": _price("0.5", "2.5", "0.05")}
# That of the dearest model on sale, so that the budget also holds for a model not listed here.
_HIGHEST = _price("10", "50", "1")
_CACHE_WRITE = Decimal("1.25")


def cost_of(model: str, tokens: Tokens) -> Decimal:
    model = undated(model)
    price = _PRICES.get(model, _HIGHEST)
    if tokens.input + tokens.cache_write + tokens.cache_read > _LONG_PROMPT_TOKENS:
        price = _LONG_PROMPT_PRICES.get(model, price)
    return (
        price.input * (tokens.input + tokens.cache_write * _CACHE_WRITE)
        + price.cache_read * tokens.cache_read
        + price.output * tokens.output
    ) / 1_000_000
