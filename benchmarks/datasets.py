"""Public data from the folder AVS_DATASETS, as documents and questions in the API's shape."""

import csv
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_PART_CHARACTERS = 5_000


@dataclass(frozen=True)
class Dataset:
    language: str
    documents: dict[str, str]
    questions: list[dict[str, Any]]


def folder() -> Path:
    if not os.environ.get("AVS_DATASETS"):
        raise SystemExit("Set AVS_DATASETS to the folder that docs/benchmarks.md describes.")
    return Path(os.environ["AVS_DATASETS"])


def question(key: object, text: str, document: str, quote: str | None = None) -> dict[str, Any]:
    return {"id": str(key), "question": text, "evidence": [{"document": document, "quote": quote}]}


def xquad(language: str, *, by_article: bool = False) -> Dataset:
    """A document per paragraph, which is the evidence; or per article, with the answer as its quote."""
    articles = json.loads((folder() / "xquad" / f"xquad.{language}.json").read_bytes())["data"]
    documents: dict[str, str] = {}
    questions = []
    for a, article in enumerate(articles):
        for p, paragraph in enumerate(article["paragraphs"]):
            name = f"{a:02}.txt" if by_article else f"{a:02}-{p}.txt"
            documents[name] = f"{documents.get(name, '')}\n\n{paragraph['context']}".strip()
            for asked in paragraph["qas"]:
                start = int(asked["answers"][0]["answer_start"])
                around = paragraph["context"][max(start - 40, 0) : start + 60].split()[1:-1]
                questions.append(
                    question(asked["id"], asked["question"], name, " ".join(around) if by_article else None)
                )
    return Dataset(language, documents, questions)


def scifact() -> Dataset:
    """The abstracts alone: the service reads the queries and judgments from BEIR's own files."""
    entries = map(json.loads, (folder() / "scifact" / "corpus.jsonl").read_bytes().splitlines())
    return Dataset("en", {entry["_id"]: f"{entry['title']}\n{entry['text']}" for entry in entries}, [])


def chroma() -> Dataset:
    """Five long texts, in parts of 5,000 characters. The evidence is the part where an answer begins."""
    root = folder() / "chroma-chunking"
    documents = {}
    for path in sorted((root / "corpora").glob("*.md")):
        text = path.read_text(encoding="utf-8")
        for start in range(0, len(text), _PART_CHARACTERS):
            documents[f"{path.stem}-{start // _PART_CHARACTERS:03}.txt"] = text[
                start : start + _PART_CHARACTERS
            ]
    with (root / "questions_df.csv").open(encoding="utf-8", newline="") as rows:
        questions = []
        for number, row in enumerate(csv.DictReader(rows)):
            part = json.loads(row["references"])[0]["start_index"] // _PART_CHARACTERS
            questions.append(question(number, row["question"], f"{row['corpus_id']}-{part:03}.txt"))
    return Dataset("en", documents, questions)
