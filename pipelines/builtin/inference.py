"""Runs a model on many texts: sorted by length, one single-threaded call per core."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import torch
from django.conf import settings
from numpy.typing import NDArray

# Larger batches fall out of the processor's cache, and smaller ones reread the weights too often.
_BATCH_TOKENS = 1024
_FEWEST_TOKENS = 128
# No model reads further than this, and the tokenizer would work through the whole text.
_CHARACTERS_PER_TOKEN = 40

Outputs = tuple[NDArray[np.float32], NDArray[np.float64]]
"""A row of the model's output for each input, and the processor time that it took."""


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return settings.AVS_MODEL_THREADS or cores or 1


def work(text: str) -> int:
    """Roughly what a text costs a model, in characters. Models stop reading after some 2,000."""
    return 20 + min(len(text), 2_000)


def embed(model: Any, texts: Sequence[str]) -> Outputs:
    """Vectors of length 1."""

    def forward(features: dict[str, torch.Tensor]) -> torch.Tensor:
        return torch.nn.functional.normalize(model(features)["sentence_embedding"])

    return _run(model, forward, texts)


def score(model: Any, questions: Sequence[str], passages: Sequence[str]) -> Outputs:
    """The cross-encoder's logit for each pair."""
    return _run(model, lambda features: model(features)["scores"].flatten(), questions, passages)


def _run(
    model: Any, forward: Callable[[dict[str, torch.Tensor]], torch.Tensor], *columns: Sequence[str]
) -> Outputs:
    tokenizer, limit = model.tokenizer, model.max_seq_length
    clipped = [[text[: limit * _CHARACTERS_PER_TOKEN] for text in texts] for texts in columns]
    tokens = tokenizer(*clipped, truncation="longest_first", max_length=limit)
    lengths = [len(ids) for ids in tokens["input_ids"]]

    def run_batch(batch: list[int]) -> tuple[NDArray[np.float32], float]:
        started = time.thread_time()
        with torch.inference_mode():
            output = forward(_padded(tokens, batch, tokenizer.pad_token_id)).numpy()
        return output, (time.thread_time() - started) / len(batch)

    batches = list(_batches(lengths))
    outputs, times = zip(*_pool(os.getpid()).map(run_batch, batches), strict=True)
    restore = np.argsort(np.concatenate(batches))
    seconds = np.repeat(times, [len(batch) for batch in batches])
    return np.concatenate(outputs)[restore], seconds[restore]


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Longest first, and ever smaller towards the end, so that the threads finish together."""
    waiting = sorted(range(len(lengths)), key=lengths.__getitem__)
    tokens_left, threads = sum(lengths), thread_count()
    while waiting:
        budget = min(_BATCH_TOKENS, max(tokens_left // (2 * threads - 1), _FEWEST_TOKENS))
        size = min(max(budget // lengths[waiting[-1]], 1), len(waiting))
        batch = [waiting.pop() for _ in range(size)]
        tokens_left -= sum(lengths[position] for position in batch)
        yield batch


def _padded(
    tokens: Mapping[str, list[list[int]]], batch: list[int], pad_token: int
) -> dict[str, torch.Tensor]:
    features = {}
    for name, rows in tokens.items():
        filler = pad_token if name == "input_ids" else 0
        table = np.full((len(batch), len(rows[batch[0]])), filler, np.int64)
        for line, position in zip(table, batch, strict=True):
            line[: len(rows[position])] = rows[position]
        features[name] = torch.from_numpy(table)
    return features


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(thread_count(), "model", torch.set_num_threads, (1,))
