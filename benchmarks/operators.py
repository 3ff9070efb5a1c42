"""Where the models' time goes, and how much of it is arithmetic that no float32 program can skip.

python -m benchmarks.operators
"""

import os
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import django
import torch
from torch.profiler import _ExperimentalConfig, profile

from benchmarks import datasets
from benchmarks.quality import MINILM
from benchmarks.speed import RANKER

SAMPLE = 120
SQUARE = 1536
OPERATORS = {"Linear layers": "aten::addmm", "Attention": "aten::_scaled_dot_product_flash_attention_for_cpu"}


def matrix_rate(threads: int) -> float:
    """The operations per second of a core on large matrices, while the others do the same."""
    square = torch.randn(SQUARE, SQUARE)

    def best(_: int) -> float:
        return min(timeit.repeat(lambda: square @ square, number=1, repeat=15))

    with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        return 2 * SQUARE**3 / min(pool.map(best, range(threads)))


def report(name: str, work: Callable[[], object], threads: int) -> None:
    work()
    all_threads = _ExperimentalConfig(profile_all_threads=True)
    with profile(with_flops=True, experimental_config=all_threads) as profiler:
        started = time.perf_counter()
        work()
        available = (time.perf_counter() - started) * threads
    events = {event.key: event for event in profiler.key_averages()}
    seconds = [events[key].self_cpu_time_total / 1e6 for key in OPERATORS.values()]
    shares = " | ".join(f"{each / available:.0%}" for each in (*seconds, available - sum(seconds)))
    rate = events[OPERATORS["Linear layers"]].flops / seconds[0]
    print(f"| {name} | {shares} | {rate / 1e9:.0f} of {matrix_rate(threads) / 1e9:.0f} GFLOP/s |")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.offline_settings"
    django.setup()
    from pipelines.builtin import inference, loading

    ranker = loading.ranker(loading.resolve(RANKER, None))
    embedder = loading.embedder(loading.resolve(MINILM, None))
    xquad = datasets.xquad("de")
    questions = [each["question"] for each in xquad.questions[:SAMPLE]]
    paragraphs = list(xquad.documents.values())[:SAMPLE]
    abstracts = list(datasets.scifact().documents.values())[:SAMPLE]
    threads = inference.thread_count()
    print(f"| Work | {' | '.join(OPERATORS)} | All else | Linear layers' rate per core |\n{'|---' * 5}|")
    report("Ranking XQuAD", lambda: inference.score(ranker, questions, paragraphs), threads)
    report("Embedding SciFact", lambda: inference.embed(embedder, abstracts), threads)


if __name__ == "__main__":
    main()
