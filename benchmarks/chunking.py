"""One experiment that ranks chunkings on chroma-chunking, from one unchanged set of questions."""

import argparse
import csv
import json
import tempfile
import time
from pathlib import Path

from benchmarks import datasets
from benchmarks.customer import Customer, Json
from tests.service import Service

# Keyword search keeps the comparison about the cuts. Only semantic cuts use the embedder.
LIVE = {"retriever": "bm25", "ranker": None, "embedder": "sentence-transformers/all-MiniLM-L6-v2"}
SIZES = [50, 100, 250, 500]


def load(customer: Customer) -> None:
    """Each long text is one document, and each marked span a quote."""
    root = datasets.folder() / "chroma-chunking"
    customer.upload({path.name: path.read_text(encoding="utf-8") for path in (root / "corpora").glob("*.md")})
    with (root / "questions_df.csv").open(encoding="utf-8", newline="") as rows:
        customer.import_questions(_question(number, row) for number, row in enumerate(csv.DictReader(rows)))


def _question(number: int, row: dict[str, str]) -> Json:
    spans = json.loads(row["references"])
    evidence = [{"document": f"{row['corpus_id']}.md", "quote": span["content"]} for span in spans]
    return {"id": str(number), "question": row["question"], "evidence": evidence}


def experiment(customer: Customer, strategies: list[str]) -> Json:
    grid = {"strategy": strategies, "words": SIZES}
    found: Json = customer.call("POST", "products/data/experiments", json={"grid": grid})
    while found["status"] == "running":
        time.sleep(2)
        found = customer.call("GET", f"products/data/experiments/{found['id']}")
    return found


def show(found: Json) -> None:
    print("| Variant | Cut | Words | Recall@5 | MRR | Evidence recall@5 | Characters | Corrected p |")
    print("|---" * 8 + "|")
    for variant in found["variants"]:
        if not variant["metrics"]:
            raise SystemExit(f"{variant['label']}: {variant['error']}")
        chunking, lead = variant["config"]["chunking"], variant["leads"].get("search")
        cells = [
            variant["number"] or "live",
            chunking["strategy"],
            chunking["words"],
            *(f"{variant['metrics'][name]:.3f}" for name in ("recall_at_5", "mrr", "evidence_recall_at_5")),
            f"{variant['characters']:,.0f}",
            f"{lead['corrected_p_value']:.3f}" if lead else "",
        ]
        print(f"| {' | '.join(map(str, cells))} |")
    print(f"\n{found['question_count']} questions. {found['advice']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strategies", nargs="*", default=["fixed", "paragraph", "semantic"])
    options = parser.parse_args()
    datasets.folder()
    with tempfile.TemporaryDirectory() as scratch, Service(Path(scratch, "home")) as service:
        customer = Customer(service, "chunking", "en")
        customer.add_pipeline("words", LIVE, live=True)
        load(customer)
        show(experiment(customer, options.strategies))


if __name__ == "__main__":
    main()
