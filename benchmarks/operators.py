"""Where the models' time goes.

python -m benchmarks.operators
"""

import os
import time
from collections.abc import Callable

import django
from torch.profiler import _ExperimentalConfig, profile

from benchmarks import datasets
from benchmarks.quality import MINILM
from benchmarks.speed import RANKER

SAMPLE = 120
OPERATORS = {
    "Linear layers": "mkldnn::_linear_pointwise",
    "Attention": "aten::_scaled_dot_product_flash_attention_for_cpu",
}


def report(name: str, work: Callable[[], object], threads: int) -> None:
    work()
    all_threads = _ExperimentalConfig(profile_all_threads=True)
    with profile(experimental_config=all_threads) as profiler:
        started = time.perf_counter()
        work()
        available = (time.perf_counter() - started) * threads
    events = {event.key: event for event in profiler.key_averages()}
    seconds = [events[key].cpu_time_total / 1e6 for key in OPERATORS.values()]
    shares = " | ".join(f"{each / available:.0%}" for each in (*seconds, available - sum(seconds)))
    print(f"| {name} | {shares} |")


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
    print(f"| Work | {' | '.join(OPERATORS)} | All else |\n{'|---' * 4}|")
    report("Ranking XQuAD", lambda: inference.score(ranker, questions, paragraphs), threads)
    report("Embedding SciFact", lambda: inference.embed(embedder, abstracts), threads)


if __name__ == "__main__":
    main()
