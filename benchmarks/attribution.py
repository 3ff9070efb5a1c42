"""Does the report name the one harmful change among harmless ones? Seeded trials on German XQuAD."""

import argparse
import random
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks import datasets
from benchmarks.customer import Customer, Json
from tests.service import Service

TRIALS = 20
NEEDED = 19
HARMS = ("look-alike", "deleted", "rewritten")
QUESTIONS = 300
PIPELINE = {"chunking": {"strategy": "paragraph", "words": 150}, "retriever": "bm25", "ranker": None}


@dataclass(frozen=True)
class Stage:
    """The corpus that each trial starts from. No question is about `unasked` or `spare`."""

    documents: dict[str, str]
    questions: list[Json]
    unasked: list[str]
    spare: list[str]


@dataclass(frozen=True)
class Trial:
    culprit: str
    uploads: dict[str, str]
    deletions: list[str]


def set_stage(by_article: bool) -> Stage:
    xquad = datasets.xquad("de", by_article=by_article)
    rng = random.Random(0)
    names = rng.sample(sorted(xquad.documents), len(xquad.documents) // 4)
    unasked, spare = names[::2], names[1::2]
    questions = [each for each in xquad.questions if _source(each) not in names]
    return Stage(
        documents={name: text for name, text in xquad.documents.items() if name not in spare},
        questions=rng.sample(questions, QUESTIONS),
        unasked=unasked,
        spare=[xquad.documents[name] for name in spare],
    )


def plan(stage: Stage, seed: int, harm: str, found: Iterable[str]) -> Trial:
    """Two harmless uploads, two harmless edits and a harmless deletion, beside the harm."""
    rng = random.Random(seed)
    ids = set(found)
    answered = [each for each in stage.questions if each["id"] in ids]
    victim, *edited = rng.sample(sorted({_source(each) for each in answered}), 3)
    *added, look_alike = (f"upload-{number}.txt" for number in rng.sample(range(10), 3))
    *texts, other_text = rng.sample(stage.spare, 3)
    uploads = dict(zip(added, texts, strict=True))
    uploads |= {name: f"{stage.documents[name]}\n\nZuletzt geprüft im März." for name in edited}
    deletions = [rng.choice(stage.unasked)]

    if harm == "deleted":
        return Trial(victim, uploads, [*deletions, victim])
    if harm == "rewritten":
        # Where quotes are the evidence, the same words in another order lose it and still rank as high.
        quoted = answered[0]["evidence"][0]["quote"]
        text = _reworded(stage.documents[victim]) if quoted else other_text
        return Trial(victim, uploads | {victim: text}, deletions)
    passages = [
        f"{asked['question']} {' '.join(rng.choices(stage.documents[_source(asked)].split(), k=100))}"
        for asked in rng.sample(answered, 5)
        for _copy in range(6)
    ]
    return Trial(look_alike, uploads | {look_alike: "\n\n".join(passages)}, deletions)


def measure(service: Service, by_article: bool) -> bool:
    stage = set_stage(by_article)
    customer = Customer(service, "articles" if by_article else "paragraphs", "de")
    customer.add_pipeline("words", PIPELINE, live=True)
    customer.upload(stage.documents)
    customer.import_questions(stage.questions)
    found = [each["question_id"] for each in customer.results(customer.run()) if each["diagnosis"] == "ok"]

    right = bystanders = 0
    for seed in range(TRIALS):
        harm = HARMS[seed % len(HARMS)]
        trial = plan(stage, seed, harm, found)
        _change(customer, trial.uploads, trial.deletions)
        comparison = customer.call("GET", f"runs/{customer.run()['run_id']}/report.json")["comparison"]
        named = [name for name in comparison["changed_documents"] if name in (comparison["cause"] or "")]
        right += named == [trial.culprit]
        bystanders += any(each["document"] != trial.culprit for each in comparison["culprits"])
        print(f"{seed:2} {harm:10} {trial.culprit:12} {comparison['cause']}", flush=True)
        _change(customer, stage.documents, trial.uploads.keys() - stage.documents.keys())
        customer.run()
    print(
        f"One document per {'article' if by_article else 'paragraph'}: the sentence named the right "
        f"document alone in {right} of {TRIALS} trials. Another was listed below it in {bystanders}.\n"
    )
    return right >= NEEDED


def _source(question: Json) -> str:
    return str(question["evidence"][0]["document"])


def _reworded(text: str) -> str:
    return "\n\n".join(" ".join(reversed(paragraph.split())) for paragraph in text.split("\n\n"))


def _change(customer: Customer, uploads: dict[str, str], deletions: Iterable[str]) -> None:
    customer.upload(uploads)
    for name in deletions:
        customer.call("DELETE", f"products/data/documents/{name}")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    datasets.folder()
    with tempfile.TemporaryDirectory() as scratch, Service(Path(scratch, "home")) as service:
        met = [measure(service, by_article) for by_article in (True, False)]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
