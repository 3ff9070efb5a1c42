"""The running service, from HTTP request to `completed`, beside a stock Haystack pipeline.

python -m benchmarks.speed [--data xquad-de|xquad-tr|xquad-en|chroma] [--scale 0.1] [CASE ...]
"""

import argparse
import re
import secrets
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

from benchmarks import datasets, generated
from benchmarks.customer import Customer, Json
from benchmarks.datasets import Dataset
from benchmarks.quality import GRANITE, MINILM
from benchmarks.stock import CANDIDATES, Stock
from pipelines.config import Chunking
from tests.service import Service

RANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
PARAGRAPHS, WHOLE = Chunking("paragraph"), Chunking("none")
NEAR_TIE = 1e-4
STOCK_SAMPLE = 10
"""On the large corpus, stock answers this many questions, and its time is scaled up."""

Item = TypeVar("Item")


@dataclass(frozen=True)
class Timing:
    case: str
    ours: float
    stock: float | None = None
    goal: float | None = None
    note: str = ""
    agrees: bool = True

    def __str__(self) -> str:
        against = f"{self.stock:.1f} s | {self.stock / self.ours:.2f}x" if self.stock else " | "
        goal = f"{self.goal}x" if self.goal else ""
        return f"| {self.case} | {self.ours:.2f} s | {against} | {goal} | {self.note} |"


@dataclass(frozen=True)
class Bench:
    service: Service
    data: Dataset
    embedder: str
    scale: float

    def ranked(self) -> Iterator[Timing]:
        questions = _spread(self.data.questions, self.scaled(100))
        texts = [question["question"] for question in questions]
        *first, (last, last_text) = self.data.documents.items()
        stock = Stock(self.embedder, RANKER)
        stock.index(dict(first), PARAGRAPHS)
        customer = self.indexed(self.data.language, dict(first), PARAGRAPHS, ranker=RANKER)
        customer.import_questions(questions)

        run, ours = _timed_run(customer)
        expected, theirs = stock.search(texts)
        agreement = _agreement(customer.results(run), questions, expected)
        yield Timing(f"First run, {len(texts)} questions, ranker", ours, theirs, 2, *agreement)

        run, ours = customer.upload_and_run(last, last_text)
        indexing = stock.index({last: last_text}, PARAGRAPHS)
        expected, theirs = stock.search(texts)
        agreement = _agreement(customer.results(run), questions, expected)
        yield Timing("Upload of one more document to completed run", ours, indexing + theirs, 25, *agreement)

        # Stock keeps nothing between runs, so this would only repeat its last search.
        run, ours = _timed_run(customer)
        yield Timing(
            "Nothing changed", ours, theirs, 100, *_agreement(customer.results(run), questions, expected)
        )

    def dense(self) -> Iterator[Timing]:
        questions = _spread(self.data.questions, self.scaled(len(self.data.questions)))
        stock = Stock(self.embedder)
        stock.index(self.data.documents, PARAGRAPHS)
        customer = self.indexed(self.data.language, self.data.documents, PARAGRAPHS)
        customer.import_questions(questions)
        run, ours = _timed_run(customer)
        expected, theirs = stock.search([question["question"] for question in questions])
        agreement = _agreement(customer.results(run), questions, expected)
        yield Timing(f"{len(questions):,} new questions, dense", ours, theirs, 5, *agreement)

    def large(self) -> Iterator[Timing]:
        size, count = self.scaled(100_000), self.scaled(1_000)
        data = generated.corpus(size, count)
        stock = Stock(self.embedder, hybrid=True)
        width = stock.embedder.embedding_backend.model.get_embedding_dimension()
        stock.index(data.documents, WHOLE, generated.vectors(size, width))
        sample = [question["question"] for question in data.questions[:STOCK_SAMPLE]]
        theirs = stock.search(sample)[1] * count / len(sample)
        del stock

        customer = self.customer("en", WHOLE, retriever="hybrid")
        arguments = f"{customer.slug!r}, {self.embedder!r}, {size}, {width}"
        self.service.command("shell", "-c", f"import benchmarks.generated as g; g.store_vectors({arguments})")
        customer.upload(data.documents)
        yield Timing(f"Loading {size:,} passages with stored vectors", _timed_run(customer)[1])
        customer.import_questions(data.questions)
        ours = _timed_run(customer)[1]
        note = f"stock scaled up from {len(sample)} questions"
        yield Timing(f"{count:,} questions on {size:,} passages, hybrid", ours, theirs, 50, note)
        ours = customer.upload_and_run("one-more.txt", "One more document joins all the others.")[1]
        yield Timing(
            "Upload of one more document to those", ours, note=f"worker's peak: {self.peak_gb():.2f} GB"
        )

    def indexing(self) -> Iterator[Timing]:
        everything = datasets.scifact().documents
        documents = dict(_spread(list(everything.items()), self.scaled(len(everything))))
        self.indexed("en", {"warm.txt": "Warm."}, WHOLE, embedder=MINILM)
        customer = self.customer("en", WHOLE, embedder=MINILM)
        started = time.perf_counter()
        customer.upload(documents)
        customer.run()
        ours = time.perf_counter() - started
        theirs = Stock(MINILM).index(documents, WHOLE)
        yield Timing(
            f"Indexing {len(documents):,} SciFact abstracts", ours, theirs, 1.5, "ours includes the upload"
        )

    def customer(self, language: str, chunking: Chunking, **settings: str) -> Customer:
        """A new tenant, so that nothing is stored, with one question for the run that indexes."""
        customer = Customer(self.service, f"speed-{secrets.token_hex(4)}", language)
        usual = {"retriever": "dense", "embedder": self.embedder, "ranker": None, "candidates": CANDIDATES}
        customer.add_pipeline("timed", usual | {"chunking": asdict(chunking)} | settings, live=True)
        customer.import_questions([datasets.question("warm-up", "Warm?", "warm.txt")])
        return customer

    def indexed(
        self, language: str, documents: dict[str, str], chunking: Chunking, **settings: str
    ) -> Customer:
        """The documents are indexed and the models loaded, as they are for stock."""
        customer = self.customer(language, chunking, **settings)
        customer.upload(documents)
        customer.run()
        customer.call("DELETE", "products/data/questions/warm-up")
        return customer

    def scaled(self, size: int) -> int:
        return max(2, round(size * self.scale))

    def peak_gb(self) -> float:
        """The most memory that any process of the service has held. Linux only."""
        reports = [Path(f"/proc/{process.pid}/status").read_text() for process in self.service.processes()]
        return (
            max(int(peak) for report in reports for peak in re.findall(r"VmHWM:\s*(\d+)", report)) * 1024e-9
        )


CASES = {"ranked": Bench.ranked, "dense": Bench.dense, "large": Bench.large, "indexing": Bench.indexing}


def _timed_run(customer: Customer) -> tuple[Json, float]:
    started = time.perf_counter()
    return customer.run(), time.perf_counter() - started


def _spread(items: Sequence[Item], count: int) -> list[Item]:
    count = min(count, len(items))
    return [items[n * len(items) // count] for n in range(count)]


def _agreement(
    results: list[Json], questions: list[Json], expected: list[list[tuple[str, float]]]
) -> tuple[str, bool]:
    """Rankings agree when each rank has the same score; other passages there are then near ties."""
    ours = {result["question_id"]: result["retrieved"] for result in results}
    same = tied = 0
    for question, theirs in zip(questions, expected, strict=True):
        pairs = list(zip(ours[question["id"]], theirs, strict=True))
        if all(abs(passage["score"] - score) < NEAR_TIE for passage, (_, score) in pairs):
            identical = all(passage["text"] == text for passage, (text, _) in pairs)
            same, tied = same + identical, tied + (not identical)
    different = len(questions) - same - tied
    return f"rankings: {same} same, {tied} with near ties, {different} different", not different


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--data", choices=["xquad-de", "xquad-tr", "xquad-en", "chroma"], default="xquad-de")
    parser.add_argument("--embedder", default=GRANITE)
    parser.add_argument("--scale", type=float, default=1.0, help="shrink the cases, for a trial")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"No such case: {', '.join(unknown)}")
    language = options.data.removeprefix("xquad-")
    data = datasets.chroma() if options.data == "chroma" else datasets.xquad(language, by_article=True)

    variables = {"AVS_WARM_UP": "1", "AVS_DATASETS": str(datasets.folder().resolve())}
    agrees = True
    with tempfile.TemporaryDirectory() as scratch, Service(Path(scratch, "home"), **variables) as service:
        bench = Bench(service, data, options.embedder, options.scale)
        print("| Case | avs-eval | Stock | Ratio | Goal | |\n|---|---|---|---|---|---|")
        for name in options.cases or CASES:
            for timing in CASES[name](bench):
                print(timing, flush=True)
                agrees &= timing.agrees
    raise SystemExit(0 if agrees else 1)


if __name__ == "__main__":
    main()
