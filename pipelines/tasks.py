"""The worker's side of `interactive`. A reply holds a `value`, a `failure`, or neither: not yet."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import wraps
from typing import Any

from documents.models import Product
from documents.texts import text_hash
from pipelines import catalogue
from pipelines.interactive import builtin_for
from pipelines.searching import SearchError, open_search
from tenants.jobs import Queue, forget, job, wake
from tenants.queries import query

# All tenants share the worker that answers, so long work goes to the other queues.
PATIENCE = 8.0
SLICE_SECONDS = 5.0

Reply = dict[str, Any]


def _replying(compute: Callable[..., Any]) -> Callable[..., Reply]:
    @wraps(compute)
    def reply(*args: Any) -> Reply:
        try:
            value = compute(*args)
        except SearchError as error:
            return {"failure": error.message.to_json()}
        return {} if value is None else {"value": value}

    return reply


@query("pipelines.search")
@_replying
def search(product_id: int, questions: list[str]) -> list[list[dict[str, Any]]] | None:
    product = Product.objects.get(pk=product_id)
    opened = open_search(None, builtin_for(product).frozen(), product, product.corpus_version)
    if not opened.prepare(PATIENCE).ready:
        _index_in_background(product_id)
        return None
    return [list(map(asdict, found.passages)) for found in opened.retrieve(questions)]


@job("pipelines.index")
def index(product_id: int) -> None:
    """Store the embeddings that a search is waiting for, in case no run is doing so."""
    if product := Product.objects.filter(pk=product_id).first():
        frozen = builtin_for(product).frozen()
        with suppress(SearchError):  # The search itself reports it.
            opened = open_search(None, frozen, product, product.corpus_version)
            if not opened.prepare(SLICE_SECONDS).ready:
                _index_in_background(product_id)


@query("pipelines.split")
@_replying
def split(product_id: int, text: str) -> list[tuple[int, int]] | None:
    from pipelines.builtin.search import BuiltinSearch

    product = Product.objects.get(pk=product_id)
    splitter = BuiltinSearch(builtin_for(product).frozen(), product, 0).splitter
    key, deadline = text_hash(text), time.monotonic() + PATIENCE
    steps = splitter.split({key: text})
    try:
        while time.monotonic() < deadline:
            next(steps)
    except StopIteration as finished:
        return list(finished.value.get(key, []))
    return None


@query("pipelines.similarities")
@_replying
def similarities(pairs: list[list[str]]) -> list[float]:
    from pipelines.builtin import inference, loading

    # Nothing is stored: these texts are answers, which erasure could not trace.
    name = catalogue.embedders()[0]
    prefix = catalogue.prefixes(name)[0]
    model = loading.embedder(loading.resolve(name, None))
    vectors, _ = inference.embed(model, [prefix + text for pair in pairs for text in pair])
    return list((vectors[::2] * vectors[1::2]).sum(axis=1).clip(-1, 1).tolist())


def _index_in_background(product_id: int) -> None:
    forget("pipelines.index", product_id)  # However often people search, one job does the work.
    wake("pipelines.index", product_id, queue=Queue.BULK)
