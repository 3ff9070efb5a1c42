"""Offering the text behind a chunk id as its quote, so that the evidence outlives the id."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor
from documents.texts import load_texts
from evaluation.runs.models import Result, Run
from questions.editing import change_question
from questions.models import Question
from questions.spec import Evidence


@dataclass(frozen=True)
class Offer:
    question: Question
    evidence: Evidence
    text: str


def matched_by_chunk_id(run: Run) -> QuerySet[Result]:
    results = run.results.filter(findings__contains=[{"matched_by": "chunk_id"}])
    return results.select_related("version").order_by("pk")


def offers_in(run: Run, results: Iterable[Result]) -> list[Offer]:
    """Only for evidence that the stored question still has, and still without a quote."""
    found = [
        (result.key, result.version.spec().evidence[finding["index"]], text_hash)
        for result in results
        for finding in result.findings
        if finding["matched_by"] == "chunk_id"
        and (text_hash := result.retrieved[finding["rank"] - 1]["hash"])
    ]
    if not found:
        return []
    stored = Question.objects.filter(product=run.product_id, key__in={key for key, _piece, _hash in found})
    questions = {question.key: question for question in stored}
    texts = load_texts(text_hash for _key, _piece, text_hash in found)
    return [
        Offer(questions[key], piece, texts[text_hash])
        for key, piece, text_hash in found
        if key in questions and texts.get(text_hash) and piece in questions[key].spec().evidence
    ]


@transaction.atomic
def accept_offers(actor: Actor, run: Run, keys: Collection[str] | None = None) -> int:
    """Add the quotes to these questions, or to all, and count the questions. Chunk ids stay."""
    results = matched_by_chunk_id(run)
    quotes: dict[Question, dict[Evidence, str]] = {}
    for offer in offers_in(run, results if keys is None else results.filter(key__in=keys)):
        quotes.setdefault(offer.question, {})[offer.evidence] = offer.text
    for question, texts in quotes.items():
        pieces = [replace(piece, quote=texts.get(piece, piece.quote)) for piece in question.spec().evidence]
        try:
            change_question(actor, question, {"evidence": [p.to_json() for p in pieces]}, question.revision)
        except ValidationError as error:
            problem = {"id": question.key, "problem": " ".join(error.messages)}
            raise ValidationError(_("Question “%(id)s”: %(problem)s") % problem) from None
    return len(quotes)
