"""A large corpus with random vectors, because embedding 100,000 passages takes hours on two cores."""

import re

import numpy as np
from numpy.typing import NDArray

from benchmarks import datasets
from benchmarks.datasets import Dataset

_WORDS_PER_PASSAGE = 100
_WORDS_PER_QUESTION = 10


def corpus(passages: int, questions: int) -> Dataset:
    """A passage per document, of words drawn from SciFact as often as they occur there."""
    words = np.array(re.findall(r"\w+", " ".join(datasets.scifact().documents.values())), dtype=object)
    draw = np.random.default_rng(0)
    texts = [" ".join(row) + "." for row in draw.choice(words, (passages, _WORDS_PER_PASSAGE))]
    asked = [
        datasets.question(n, " ".join(texts[row].split()[:_WORDS_PER_QUESTION]) + "?", f"{row:06}")
        for n, row in enumerate(draw.choice(passages, questions, replace=False).tolist())
    ]
    return Dataset("en", {f"{row:06}": text for row, text in enumerate(texts)}, asked)


def vectors(count: int, width: int) -> NDArray[np.float32]:
    drawn = np.random.default_rng(1).standard_normal((count, width), np.float32)
    return drawn / np.linalg.norm(drawn, axis=1, keepdims=True)


def store_vectors(tenant: str, embedder: str, passages: int, width: int) -> None:
    """Run inside `avs-eval shell`: the API takes no vectors."""
    from django_tenants.utils import tenant_context

    from documents.texts import text_hash
    from pipelines import catalogue, stores
    from pipelines.fetching import fetch
    from tenants.models import Tenant

    key = catalogue.ModelRef(embedder, fetch(embedder).name).key(catalogue.prefixes(embedder)[1])
    rows = list(zip(corpus(passages, 0).documents.values(), vectors(passages, width), strict=True))
    with tenant_context(Tenant.objects.get(slug=tenant)):
        for start in range(0, passages, 5_000):
            part = rows[start : start + 5_000]
            stores.save_embeddings(key, {text_hash(t): stores.Vector(v.tobytes(), 0.0) for t, v in part})
