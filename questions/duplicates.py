"""Questions that say nearly the same. Twins count double in every figure."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.utils import default_process

from documents.models import Product
from documents.quotes import fold
from questions.models import Question

_ALIKE = 88
_MOST_PAIRS = 4_000_000


def similar_questions(
    product: Product, text: str, other_than: int | None = None, limit: int = 3
) -> list[Question]:
    """By the measure of `first_twins`. It runs at each pause in typing, so all texts are folded as one."""
    stored = dict(product.questions.exclude(pk=other_than or 0).values_list("pk", "question"))
    folded = dict(zip(stored, fold("\0".join(stored.values())).split("\0"), strict=False))
    best = process.extract(
        fold(text),
        folded,
        scorer=fuzz.token_sort_ratio,
        processor=default_process,
        score_cutoff=_ALIKE,
        limit=limit,
    )
    found = Question.objects.in_bulk([pk for _text, _score, pk in best])
    return [found[pk] for _text, _score, pk in best if pk in found]


def first_twins(new: Sequence[str], known: Sequence[str]) -> list[str | None]:
    """For each new text a near-duplicate among the known ones and the new ones before it.

    Comparing all pairs grows with the square, so large sets are compared by their words alone.
    """
    seen = {_form(text): text for text in known}
    forms = list(seen)
    fuzzy = len(new) * (len(new) + len(known)) <= _MOST_PAIRS
    twins = []
    for text in new:
        form = _form(text)
        best = fuzzy and process.extractOne(form, forms, scorer=fuzz.ratio, score_cutoff=_ALIKE)
        twins.append(seen.get(best[0] if best else form))
        seen.setdefault(form, text)
        forms.append(form)
    return twins


def _form(text: str) -> str:
    """Without case, punctuation and word order."""
    return " ".join(sorted(default_process(fold(text)).split()))
