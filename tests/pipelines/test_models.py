"""Our batches against the library's own calls, and how models get onto a host."""

import os
import socket
import subprocess
import sys
from collections import OrderedDict

import numpy as np
import pytest
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from pipelines import catalogue
from pipelines.builtin import inference, loading
from pipelines.builtin.dense import DenseRetriever
from pipelines.builtin.embedder import Embeddings
from pipelines.fetching import fetch
from pipelines.searching import SearchError
from tests.fixtures.pipelines import SMALL_EMBEDDER, SMALL_RANKER

TEXTS = [
    "Kurz.",
    "Yıllık izin otuz gündür.",
    "A somewhat longer sentence about paid holidays.",
    "Wort " * 600,
    "",
]


@pytest.mark.parametrize("name", [SMALL_EMBEDDER, "ibm-granite/granite-embedding-107m-multilingual"])
def test_embeddings_equal_the_librarys(name):
    vectors, seconds = inference.embed(loading.embedder(loading.resolve(name, None)), TEXTS)
    stock = SentenceTransformer(str(fetch(name)), device="cpu", model_kwargs={"dtype": torch.float32})
    expected = stock.encode(TEXTS, batch_size=1, normalize_embeddings=True)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected, atol=1e-5)
    assert (seconds > 0).all()


@pytest.mark.parametrize("name", [SMALL_RANKER, "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"])
def test_ranker_scores_equal_the_librarys(name):
    questions, passages = ["Wie viel Urlaub?"] * 4, TEXTS[:4]
    logits, _ = inference.score(loading.ranker(loading.resolve(name, None)), questions, passages)
    expected = CrossEncoder(str(fetch(name)), device="cpu").predict(
        list(zip(questions, passages, strict=True)), batch_size=1, activation_fn=torch.nn.Identity()
    )
    np.testing.assert_allclose(logits, expected, atol=1e-3)


def test_dense_search_is_exact_and_equal_vectors_tie_in_row_order():
    draw = np.random.default_rng(1)
    vectors = draw.standard_normal((1003, 384), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors[[17, 500, 1002]] = vectors[3]
    found = DenseRetriever(vectors, 10).run(embeddings=Embeddings(vectors[:7], np.zeros(7)))["rankings"]
    exact = (vectors[:7].astype(float) @ vectors.T.astype(float)).round(9)
    assert np.array_equal(found.rows, np.argsort(-exact, axis=1, kind="stable")[:, :10])
    assert found.rows[3][:4].tolist() == [3, 17, 500, 1002]


def test_cached_models_load_offline_and_the_oldest_makes_room(monkeypatch, settings):
    fetch(SMALL_EMBEDDER), fetch(SMALL_RANKER)
    attempts = []

    def refuse(*args, **kwargs):
        attempts.append(args)
        raise OSError

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(loading, "_loaded", OrderedDict())
    settings.AVS_MODELS_IN_MEMORY = 1
    loading.embedder(loading.resolve(SMALL_EMBEDDER, None))
    loading.ranker(loading.resolve(SMALL_RANKER, None))
    assert not attempts
    assert [model.name for model in loading._loaded] == [SMALL_RANKER]


def test_a_model_that_is_not_on_offer_is_not_loaded_even_if_it_is_here(settings):
    settings.AVS_EMBEDDERS = ["other/model"]
    with pytest.raises(SearchError, match="no longer on offer"):
        loading.resolve(SMALL_EMBEDDER, None)


def test_a_failed_download_names_the_model(settings, monkeypatch):
    def unreachable(*args, **kwargs):
        raise OSError

    monkeypatch.setattr("pipelines.fetching.snapshot_download", unreachable)
    settings.AVS_EMBEDDERS = ["other/model@" + "a" * 40]
    assert catalogue.embedders() == ["other/model"]
    assert catalogue.current_revision("other/model") == "a" * 40
    with pytest.raises(SearchError, match="other/model could not be downloaded"):
        fetch("other/model")


def test_telemetry_is_off():
    from haystack.telemetry import _telemetry

    assert _telemetry.telemetry is None


def test_the_web_process_imports_neither_torch_nor_haystack():
    script = (
        "import sys, django; django.setup(); import config.urls, config.operator_urls, pipelines.tasks\n"
        "from pipelines.models import Pipeline, Product; Pipeline(product=Product()).frozen()\n"
        "print(sorted({'torch', 'haystack', 'transformers'} & set(sys.modules)))"
    )
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "config.offline_settings"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == "[]"
