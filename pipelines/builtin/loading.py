"""Fetches the models on offer and keeps the most recently used ones in memory."""

import gc
import logging
import pickle
from collections import OrderedDict
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from django.conf import settings
from sentence_transformers import CrossEncoder, SentenceTransformer

from pipelines import catalogue
from pipelines.builtin.packing import pack
from pipelines.catalogue import ModelRef
from pipelines.fetching import fetch

logger = logging.getLogger(__name__)

_OPTIONS: dict[str, Any] = {"device": "cpu", "local_files_only": True, "trust_remote_code": False}

_loaded: OrderedDict[ModelRef, Any] = OrderedDict()


def resolve(name: str, revision: str | None) -> ModelRef:
    """Name the exact weights, without loading them: stored results may make that needless."""
    return ModelRef(name, fetch(name, revision).name)


def embedder(model: ModelRef) -> SentenceTransformer:
    return _remember(model, _load_embedder)


def ranker(model: ModelRef) -> CrossEncoder:
    return _remember(model, _load_ranker)


def warm_up() -> None:
    """Load the default models if this host has them, so that the first run need not wait."""
    import_module("pipelines.builtin.search")
    # The libraries' objects stay for good. Unfrozen, each full collection walks them, and stalls a run.
    gc.collect()
    gc.freeze()
    for names, load in ((catalogue.embedders(), embedder), (catalogue.rankers(), ranker)):
        for name in names[:1]:
            if folder := catalogue.cached_folder(name, catalogue.pinned_revision(name)):
                load(ModelRef(name, folder.name))


def _remember(model: ModelRef, load: Callable[[Path], Any]) -> Any:
    if model not in _loaded:
        while _loaded and len(_loaded) >= settings.AVS_MODELS_IN_MEMORY:
            _loaded.popitem(last=False)
            gc.collect()
        logger.info("Loading %s at %s", model.name, model.revision)
        loaded = load(fetch(model.name, model.revision)).eval()
        _share_vocabulary(loaded)
        _loaded[model] = loaded
    _loaded.move_to_end(model)
    return _loaded[model]


def _share_vocabulary(new: Any) -> None:
    """The multilingual models have the same one, and each copy takes 250 MB."""
    for other in _loaded.values():
        if new.tokenizer.is_fast and other.tokenizer.is_fast:
            own, known = new.tokenizer.backend_tokenizer, other.tokenizer.backend_tokenizer
            if pickle.dumps(own.model) == pickle.dumps(known.model):
                own.model = known.model
                return


def _load_embedder(folder: Path) -> SentenceTransformer:
    model = SentenceTransformer(str(folder), model_kwargs=_float32(), **_OPTIONS)
    pack(model[0].auto_model, first_token_only=getattr(model[1], "pooling_mode", None) == "cls")
    return model


def _load_ranker(folder: Path) -> CrossEncoder:
    model = CrossEncoder(str(folder), model_kwargs=_float32(), **_OPTIONS)
    pack(model[0].auto_model, first_token_only=True)
    return model


def _float32() -> dict[str, Any]:
    # Some models are published in bfloat16, which most processors only emulate.
    return {"dtype": torch.float32, "use_safetensors": True}
