"""Evidence that an editor may want. Nothing suggested is stored until somebody accepts it."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any, Literal

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from accounts.actors import Actor
from documents.corpus import corpus_at
from documents.quotes import Span
from documents.texts import load_texts
from pipelines import interactive
from pipelines.passages import Passage
from questions.closest import closest_to_quote, sentence_with_answer
from questions.editing import EditedMeanwhile, Saved, change_question
from questions.limits import MAX_QUESTION_LENGTH, MAX_TEXT_LENGTH
from questions.models import Question
from questions.spec import Evidence
from tenants.errors import Conflict

SUGGESTIONS = 5
_CONTEXT = 120

ChunkTexts = Mapping[tuple[str, str | None], str]
"""A text's hash by chunk id and document."""


@dataclass(frozen=True)
class Suggestion:
    """`before` and `after` surround the new quote. `replaces` is a position in the question's evidence."""

    reason: Literal["no_evidence", "evidence_missing", "chunk_text"]
    evidence: Evidence
    before: str = ""
    after: str = ""
    replaces: int | None = None


def suggestions_for(question: Question, chunk_texts: ChunkTexts) -> list[Suggestion]:
    """For what is most pressing: lost evidence, then none at all, then chunk ids without a quote."""
    for position, (piece, place) in enumerate(question.placed_evidence().items()):
        if place.missing:
            found = _replacements(question, piece, piece.document or place.document)
            return [
                replace(
                    each,
                    reason="evidence_missing",
                    replaces=position,
                    evidence=replace(each.evidence, grade=piece.grade),
                )
                for each in found
            ]
    if question.answerable and not any(piece["grade"] for piece in question.evidence):
        return _from_search(question)
    offers = chunk_offers(question, chunk_texts)
    texts = load_texts(offers.values())
    pieces = question.spec().evidence
    return [
        Suggestion("chunk_text", replace(pieces[at], quote=text[:MAX_TEXT_LENGTH]), replaces=at)
        for at, digest in offers.items()
        if (text := texts.get(digest, "").strip())
    ][:SUGGESTIONS]


def bare_chunk_ids(question: Question) -> set[str]:
    return {piece["chunk_id"] for piece in question.evidence if piece["chunk_id"] and not piece["quote"]}


def chunk_offers(question: Question, chunk_texts: ChunkTexts) -> dict[int, str]:
    """By position, the hash of the text that came back for a chunk id without a quote."""
    return {
        position: digest
        for position, piece in enumerate(question.evidence)
        if not piece["quote"] and (digest := chunk_texts.get((piece["chunk_id"], piece["document"])))
    }


def accept(
    actor: Actor, question: Question, piece: Mapping[str, Any], replaces: int | None, revision: int | None
) -> Saved:
    """Add the piece to the question's evidence, or put it in another's place."""
    if revision not in (None, question.revision):
        raise EditedMeanwhile(question)
    evidence = list(question.evidence)
    if replaces is None:
        evidence.append(piece)
    elif replaces < len(evidence):
        evidence[replaces] = piece
    else:
        raise ValidationError({"replaces": _("The question has no evidence at this position.")})
    return change_question(actor, question, {"evidence": evidence}, question.revision)


def _replacements(question: Question, piece: Evidence, name: str | None) -> list[Suggestion]:
    """The closest sentences in the document's new version, or else anywhere."""
    if not piece.quote:
        return _from_search(question)
    product = question.product
    for document in corpus_at(product, product.corpus_version, [name] if name else []):
        text = load_texts([document.text_hash]).get(document.text_hash, "")
        if closest := closest_to_quote(piece.quote, text):
            page = bisect_right(document.page_starts, closest[1][0]) if piece.page else None
            return [_suggestion(document.name, page or None, text, closest[1], _CONTEXT)]
    passages = _search(question, [piece.quote, question.question])
    alike = [(c, passage) for passage in passages if (c := closest_to_quote(piece.quote, passage.text or ""))]
    alike.sort(key=lambda pair: -pair[0][0])
    return _distinct(
        [_in_passage(passage, span) for (_score, span), passage in alike[:1]]
        + [_answering(question, passage) for passage in passages]
    )


def _from_search(question: Question) -> list[Suggestion]:
    queries = [question.question]
    if question.reference_answer:
        # With the answer's words the search also finds what the question alone would miss.
        queries.insert(0, f"{question.question} {question.reference_answer}")
    return _distinct([_answering(question, passage) for passage in _search(question, queries)])


def _search(question: Question, queries: list[str]) -> list[Passage]:
    """The queries' passages in turns, best first."""
    found = interactive.search(question.product, [query[:MAX_QUESTION_LENGTH] for query in queries])
    if found[0].error:
        raise Conflict(found[0].error)
    turns = chain.from_iterable(zip_longest(*(each.passages for each in found)))
    return [passage for passage in turns if passage and passage.text and passage.text.strip()]


def _answering(question: Question, passage: Passage) -> Suggestion:
    """The sentence that holds the reference answer. If none clearly does, the whole passage."""
    text = passage.text or ""
    span = sentence_with_answer(question.reference_answer or "", question.question, text)
    return _in_passage(passage, span or (0, min(len(text), MAX_TEXT_LENGTH)))


def _in_passage(passage: Passage, span: Span) -> Suggestion:
    page = passage.pages[0] if len(passage.pages) == 1 else None
    return _suggestion(passage.document, page, passage.text or "", span, 5 * _CONTEXT)


def _suggestion(document: str | None, page: int | None, text: str, span: Span, reach: int) -> Suggestion:
    start, end = span
    before, after = text[max(0, start - reach) : start], text[end : end + reach]
    return Suggestion(
        "no_evidence",
        Evidence(document, text[start:end], page=page),
        "… " + before.partition(" ")[2] if start > reach else before,
        after.rpartition(" ")[0] + " …" if end + reach < len(text) else after,
    )


def _distinct(suggestions: list[Suggestion]) -> list[Suggestion]:
    firsts: dict[Evidence, Suggestion] = {}
    for suggestion in suggestions:
        firsts.setdefault(suggestion.evidence, suggestion)
    return list(firsts.values())[:SUGGESTIONS]
