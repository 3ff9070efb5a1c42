"""RAGTruth's answers to questions, with its annotators' labels (Niu et al., 2024)."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graders.samples import Sample


@dataclass(frozen=True)
class Labelled:
    sample: Sample
    hallucinated: bool


def _rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def _labelled(question: str, passages: str, answer: str, hallucinated: bool) -> Labelled:
    parts = (part.strip() for part in re.split(r"(?:\A|\n)passage \d+:", passages))
    return Labelled(Sample(question, answer, tuple(filter(None, parts))), hallucinated)


def read_ragtruth(path: Path) -> list[Labelled]:
    """From the published `dataset` folder, of which it takes the test split, or from one joined file."""
    if path.is_file():
        return [
            _labelled(row["question"], row["context"], row["answer"], not row["human_faithful"])
            for row in _rows(path)
        ]
    sources = {
        row["source_id"]: row["source_info"]
        for row in _rows(path / "source_info.jsonl")
        if row["task_type"] == "QA"
    }
    return [
        _labelled(source["question"], source["passages"], row["response"], bool(row["labels"]))
        for row in _rows(path / "response.jsonl")
        if row["split"] == "test" and row["quality"] == "good" and (source := sources.get(row["source_id"]))
    ]
