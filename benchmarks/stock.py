"""A Haystack pipeline as its documentation builds one: in-memory store, one `run` per question."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pipelines  # noqa: F401  (Turns Haystack's telemetry off, so it comes first.)

# isort: split
import numpy as np
import torch
from haystack import Document, Pipeline
from haystack.components.joiners import DocumentJoiner
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.embedders.sentence_transformers import (
    SentenceTransformersDocumentEmbedder,
    SentenceTransformersTextEmbedder,
)
from haystack_integrations.components.rankers.sentence_transformers import (
    SentenceTransformersSimilarityRanker,
)

from documents.extraction.extracted import tidy
from pipelines.chunking import cut_by_rule
from pipelines.config import Chunking

CANDIDATES = 10


class Stock:
    """Its models are loaded and have run once by the time that it is made."""

    def __init__(self, embedder: str, ranker: str | None = None, *, hybrid: bool = False) -> None:
        # Without this, a model published in bfloat16 would be emulated, and be an unfair rival.
        model = {"model": embedder, "model_kwargs": {"dtype": torch.float32}, "progress_bar": False}
        self.store = InMemoryDocumentStore()
        self.embedder = SentenceTransformersDocumentEmbedder(**model, normalize_embeddings=True)
        self.embedder.warm_up()
        self.embedder.run([Document(content="warm")])

        self.pipeline = pipeline = Pipeline()
        pipeline.add_component(
            "embedder", SentenceTransformersTextEmbedder(**model, normalize_embeddings=True)
        )
        pipeline.add_component("dense", InMemoryEmbeddingRetriever(self.store, top_k=CANDIDATES))
        pipeline.connect("embedder.embedding", "dense.query_embedding")
        self.last = "dense"
        if hybrid:
            pipeline.add_component("bm25", InMemoryBM25Retriever(self.store, top_k=CANDIDATES))
            pipeline.add_component("joiner", DocumentJoiner("reciprocal_rank_fusion", top_k=CANDIDATES))
            pipeline.connect("dense", "joiner")
            pipeline.connect("bm25", "joiner")
            self.last = "joiner"
        if ranker:
            reranker = SentenceTransformersSimilarityRanker(model=ranker, top_k=CANDIDATES)
            reranker.run(query="warm", documents=[Document(content="warm")])
            pipeline.add_component("ranker", reranker)
            pipeline.connect(self.last, "ranker.documents")
            self.last = "ranker"
        pipeline.warm_up()
        self.takes_query = hybrid or bool(ranker)

    def index(
        self, documents: Mapping[str, str], chunking: Chunking, vectors: np.ndarray | None = None
    ) -> float:
        """Add the very passages that the service makes, and return the seconds that it took."""
        passages = [
            Document(id=f"{name}:{start}", content=text[start:end])
            for name, text in zip(documents, map(tidy, documents.values()), strict=True)
            for start, end in cut_by_rule(text, chunking)
        ]
        started = time.perf_counter()
        if vectors is None:
            passages = self.embedder.run(passages)["documents"]
        else:
            passages = [replace(p, embedding=v.tolist()) for p, v in zip(passages, vectors, strict=True)]
        self.store.write_documents(passages)
        return time.perf_counter() - started

    def search(self, questions: Sequence[str]) -> tuple[list[list[tuple[str, float]]], float]:
        """Each question's passages as text and score, and the seconds that all of them took."""
        started = time.perf_counter()
        found = [
            self.pipeline.run({"text": question} | ({"query": question} if self.takes_query else {}))
            for question in questions
        ]
        seconds = time.perf_counter() - started
        return [[(p.content, p.score) for p in each[self.last]["documents"]] for each in found], seconds
