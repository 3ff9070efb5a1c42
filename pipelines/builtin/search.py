"""The built-in pipeline: Haystack components that each take a whole batch of questions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from haystack import Pipeline

from documents.models import Product
from pipelines import catalogue
from pipelines.builtin import joiner, loading, warm
from pipelines.builtin.bm25 import BM25Retriever
from pipelines.builtin.dense import DenseRetriever
from pipelines.builtin.embedder import Embedder
from pipelines.builtin.index import Index, Passages
from pipelines.builtin.indexing import Recipe
from pipelines.builtin.ranker import Ranker
from pipelines.builtin.rankings import Rankings
from pipelines.builtin.splitter import Splitter
from pipelines.config import BuiltinConfig
from pipelines.passages import TOP_K, Passage, Retrieval
from pipelines.searching import Progress, Search


class BuiltinSearch(Search):
    def __init__(self, frozen: Mapping[str, Any], product: Product, corpus_version: int) -> None:
        self.config = config = BuiltinConfig.from_json(frozen["config"])
        self.product = product
        self.corpus_version = corpus_version
        self._models = {name: loading.resolve(name, frozen["revisions"].get(name)) for name in config.models}
        self.revisions = {name: model.revision for name, model in self._models.items()}
        self.batch_size = max(1, 100 // config.candidates) if config.ranker else 600

        embedder = self._embedder(for_questions=False) if config.embeds else None
        self.splitter = Splitter(config.chunking, embedder)
        self._recipe = Recipe(
            self.splitter,
            embedder if config.retriever != "bm25" else None,
            frozen["language"] if config.retriever != "dense" else None,
        )
        self._index: Index | None = None
        self._pipeline: Pipeline | None = None

    def prepare(self, seconds: float) -> Progress:
        if self._index is None:
            shelf = warm.shelf_for(self.product, self._recipe)
            self._index = shelf.advance(self.product, self.corpus_version, seconds)
            warm.make_room()
            if self._index is None:
                return shelf.progress
        return Progress(len(self._index.texts), len(self._index.texts))

    def retrieve_some(self, questions: Sequence[str]) -> list[Retrieval]:
        index, config = self._ready(), self.config
        # The ranker stops by itself when it meets many new pairs; stored ones cost next to nothing.
        asked = list(questions[: self.batch_size * (20 if config.ranker else 1)])
        if not asked or not index.texts:
            return [Retrieval() for _ in asked]
        if self._pipeline is None:
            self._pipeline = self._assemble(index)
        # Every input that is not connected takes the questions.
        inputs = {name: dict.fromkeys(own, asked) for name, own in self._pipeline.inputs().items()}
        outputs = self._pipeline.run(inputs, include_outputs_from={"retriever"})
        candidates: Rankings = outputs["retriever"]["rankings"]
        final: Rankings = outputs["ranker" if config.ranker else "retriever"]["rankings"]
        retrievals = []
        for n, seconds in enumerate(final.seconds.tolist()):
            before = _passages(index, candidates, n)
            after = _passages(index, final, n) if config.ranker else before[:TOP_K]
            retrievals.append(Retrieval(after, before, seconds))
        return retrievals

    def passages(self, document: str | None) -> Sequence[Passage]:
        index = self._ready()
        return Passages(index, range(len(index.texts)) if document is None else index.rows_of(document))

    def _ready(self) -> Index:
        self.prepare(math.inf)
        assert self._index is not None
        return self._index

    def _embedder(self, *, for_questions: bool) -> Embedder:
        name = str(self.config.embedder)
        for_question, for_passage = catalogue.prefixes(name)
        return Embedder(self._models[name], for_question if for_questions else for_passage)

    def _assemble(self, index: Index) -> Pipeline:
        """Whichever component hands on the candidates is named `retriever`."""
        config, pipeline = self.config, Pipeline()
        hybrid = config.retriever == "hybrid"
        depth = max(joiner.DEPTH, config.candidates) if hybrid else config.candidates
        if index.words:
            by_words = BM25Retriever(index.words.vocabulary, index.words.weights, depth)
            pipeline.add_component("bm25" if hybrid else "retriever", by_words)
        if index.vectors is not None:
            dense = "dense" if hybrid else "retriever"
            pipeline.add_component("embedder", self._embedder(for_questions=True))
            pipeline.add_component(dense, DenseRetriever(index.vectors, depth))
            pipeline.connect("embedder.embeddings", f"{dense}.embeddings")
        if hybrid:
            pipeline.add_component("retriever", joiner.Joiner(config.fusion, depth, config.candidates))
            pipeline.connect("bm25.rankings", "retriever.by_words")
            pipeline.connect("dense.rankings", "retriever.by_meaning")
        if config.ranker:
            pipeline.add_component("ranker", Ranker(self._models[config.ranker], index.texts, TOP_K))
            pipeline.connect("retriever.rankings", "ranker.candidates")
        return pipeline


def _passages(index: Index, rankings: Rankings, question: int) -> tuple[Passage, ...]:
    rows, scores = rankings.rows[question], rankings.scores[question]
    return tuple(map(index.passage, rows.tolist(), scores.tolist()))
