"""Retrieval quality on public data, measured through a service that this command starts.

python -m benchmarks.quality [--home FOLDER] [CASE ...]
"""

import argparse
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import datasets
from benchmarks.customer import Customer, Json
from tests.service import Service

GRANITE = "ibm-granite/granite-embedding-107m-multilingual"
PARAPHRASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TOLERANCE = 0.01


@dataclass(frozen=True)
class Case:
    data: str
    pipeline: str
    settings: Json
    near: dict[str, float] = field(default_factory=dict)
    """Figures that were obtained without this product."""
    at_least: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.data}/{self.pipeline}"

    def misses(self, metrics: dict[str, float]) -> list[str]:
        far = [name for name, value in self.near.items() if abs(metrics[name] - value) > TOLERANCE]
        return far + [name for name, value in self.at_least.items() if metrics[name] < value]


def _plain(retriever: str, embedder: str | None = None) -> Json:
    """Whole documents, no ranker, and reciprocal rank fusion, as the reference figures have it."""
    settings = {"retriever": retriever, "embedder": embedder, "ranker": None, "fusion": "ranks"}
    return {"chunking": {"strategy": "none"}, **settings}


def _figures(recall: float, mrr: float) -> dict[str, float]:
    return {"recall_at_5": recall, "mrr": mrr}


# From bm25s and sentence-transformers, used directly: Recall@5 and MRR in German, then in Turkish.
_XQUAD = {
    "bm25": (_plain("bm25"), (0.972, 0.920), (0.971, 0.920)),
    "paraphrase": (_plain("dense", PARAPHRASE), (0.918, 0.806), (0.913, 0.792)),
    "paraphrase-hybrid": (_plain("hybrid", PARAPHRASE), (0.970, 0.907), (0.971, 0.909)),
    "granite": (_plain("dense", GRANITE), (0.976, 0.914), (0.900, 0.785)),
    "granite-hybrid": (_plain("hybrid", GRANITE), (0.983, 0.945), (0.963, 0.899)),
}
# The cheap cases come first.
CASES = [
    Case("scifact", "bm25", _plain("bm25"), {"ndcg_at_10": 0.6789}),
    *(
        Case(f"xquad-{language}", name, settings, _figures(*figures[column]))
        for column, language in enumerate(("de", "tr"))
        for name, (settings, *figures) in _XQUAD.items()
    ),
    *(Case(f"xquad-{language}", "default-unranked", {"ranker": None}) for language in ("de", "tr", "en")),
    Case(
        "scifact", "minilm", _plain("dense", MINILM), {"ndcg_at_10": 0.6451, "evidence_recall_at_5": 0.7379}
    ),
    Case("xquad-de", "default", {}, at_least=_figures(0.98, 0.95)),
    Case("xquad-tr", "default", {}, at_least=_figures(0.97, 0.93)),
    Case("xquad-en", "default", {}),
]


def load(service: Service, data: str) -> Customer:
    if data == "scifact":
        customer, root = Customer(service, data, "en"), datasets.folder() / "scifact"
        customer.upload_file("corpus.jsonl", (root / "corpus.jsonl").read_bytes())
        customer.import_files(
            file=("queries.jsonl", (root / "queries.jsonl").read_bytes()),
            qrels=("test.tsv", (root / "qrels" / "test.tsv").read_bytes()),
        )
        return customer
    xquad = datasets.xquad(data.removeprefix("xquad-"))
    customer = Customer(service, data, xquad.language)
    customer.upload(xquad.documents)
    customer.import_questions(xquad.questions)
    return customer


def measure(service: Service, cases: list[Case]) -> bool:
    print("| Case | Scored | Recall@5 | MRR | nDCG@10 | Expected | Met |\n|---|---|---|---|---|---|---|")
    customers: dict[str, Customer] = {}
    all_met = True
    for case in cases:
        if case.data not in customers:
            customers[case.data] = load(service, case.data)
        customers[case.data].add_pipeline(case.pipeline, case.settings)
        run = customers[case.data].run(case.pipeline)
        metrics = run["metrics"]
        expected = [f"{name} {metrics[name]:.4f} ≈ {value}" for name, value in case.near.items()]
        expected += [f"{name} ≥ {value}" for name, value in case.at_least.items()]
        met = not case.misses(metrics)
        all_met &= met
        figures = " | ".join(f"{metrics[name]:.4f}" for name in ("recall_at_5", "mrr", "ndcg_at_10"))
        verdict = ("yes" if met else "NO") if expected else ""
        print(
            f"| {case.name} | {run['scored_count']} | {figures} | {', '.join(expected)} | {verdict} |",
            flush=True,
        )
    return all_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="parts of names, such as scifact or de/default")
    parser.add_argument("--home", type=Path, help="keep the service's data here, to resume later")
    options = parser.parse_args()
    cases = [case for case in CASES if any(part in case.name for part in options.cases or [""])]
    if not cases:
        parser.error(f"The cases are: {', '.join(case.name for case in CASES)}")
    datasets.folder()
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or Path(scratch, "home")
        with Service(home.resolve()) as service:
            all_met = measure(service, cases)
    raise SystemExit(0 if all_met else 1)


if __name__ == "__main__":
    main()
