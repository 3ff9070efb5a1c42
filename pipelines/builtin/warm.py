"""The indexes that this worker keeps in memory. The least recently used make room."""

import gc
import time
from collections import OrderedDict
from collections.abc import Generator
from operator import attrgetter

from django.conf import settings
from django.db import connection

from documents.corpus import corpus_at
from documents.models import Product
from pipelines import upkeep
from pipelines.builtin.index import Index
from pipelines.builtin.indexing import Recipe, build
from pipelines.searching import Progress

_BYTES_PER_SHELF = 100_000
_BYTES_PER_PASSAGE_IN_WORK = 5_000
_LARGE_BYTES = 50 * 2**20
_ABANDONED_SECONDS = 300


class Shelf:
    """One product's index for one recipe, which moves to whichever corpus version is asked for."""

    def __init__(self, recipe: Recipe, erasure: int) -> None:
        self.recipe = recipe
        self.erasure = erasure
        self.index: Index | None = None
        self.progress = Progress(0, 1)
        self.created = self._used = time.monotonic()
        self._target: object = None
        self._steps: Generator[Progress, None, Index] | None = None

    def advance(self, product: Product, version: int, seconds: float) -> Index | None:
        """Work for about this long, and return the index once it holds this version."""
        self._used = time.monotonic()
        deadline = self._used + seconds
        # After a restore from backup, a version's number can stand for other documents.
        if (target := (version, product.changed_at)) != self._target:
            documents = sorted(corpus_at(product, version), key=attrgetter("name"))
            same = self.index is not None and self.index.documents == documents
            self._steps = None if same else build(self.recipe, documents, self.index)
            self._target = target
            _free_dropped(self.nbytes)
        while self._steps:
            try:
                self.progress = next(self._steps)
            except StopIteration as finished:
                self.index, self._steps = finished.value, None
            except BaseException:
                self._steps = self._target = None
                raise
            else:
                if time.monotonic() >= deadline:
                    return None
        return self.index

    @property
    def in_work(self) -> bool:
        return self._steps is not None and time.monotonic() - self._used < _ABANDONED_SECONDS

    @property
    def nbytes(self) -> int:
        unfinished = self.progress.total * _BYTES_PER_PASSAGE_IN_WORK if self._steps else 0
        return _BYTES_PER_SHELF + unfinished + (self.index.nbytes if self.index else 0)


_shelves: OrderedDict[tuple[object, ...], Shelf] = OrderedDict()


def shelf_for(product: Product, recipe: Recipe) -> Shelf:
    schema = connection.schema_name  # type: ignore[attr-defined]
    key = (schema, product.pk, product.created_at, *recipe.key)
    erasure = upkeep.last_erasure()
    for outdated in [
        held for held, shelf in _shelves.items() if held[0] == schema and shelf.erasure != erasure
    ]:
        _free_dropped(_shelves.pop(outdated).nbytes)
    if key not in _shelves:
        _shelves[key] = Shelf(recipe, erasure)
    _shelves.move_to_end(key)
    return _shelves[key]


def make_room() -> None:
    """Keep within AVS_INDEX_MEMORY_MB. The index in use stays, whatever its size.

    So does the oldest unfinished one: two large ones built in turns would push each other out for ever.
    """
    oldest = min(
        (shelf for shelf in _shelves.values() if shelf.in_work), key=attrgetter("created"), default=None
    )
    excess = sum(each.nbytes for each in _shelves.values()) - settings.AVS_INDEX_MEMORY_MB * 2**20
    for key in list(_shelves)[:-1]:
        if excess > 0 and _shelves[key] is not oldest:
            dropped = _shelves.pop(key).nbytes
            excess -= dropped
            _free_dropped(dropped)


def _free_dropped(nbytes: int) -> None:
    """Haystack's pipelines are cyclic, so a finished one keeps its index until a full collection."""
    if nbytes > _LARGE_BYTES:
        gc.collect()


def clear() -> None:
    _shelves.clear()
