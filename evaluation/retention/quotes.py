"""Removing an erased document's words from the questions that quote it, past and present."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Q, TextField, Value
from django.db.models.functions import MD5, Concat
from django.utils import timezone

from documents.models import Product
from documents.quotes import SearchableText
from questions.checking import lock_questions
from questions.finding import QuoteFinder
from questions.models import Edit, PendingImport, Question, QuestionVersion

ERASED = "[erased]"
"""Stands in for a quote. Left without one, the evidence would match any passage of a new upload."""

Pieces = list[dict[str, Any]]


@dataclass(frozen=True)
class _Redactor:
    name: str
    loose_quotes: set[str]
    """Those that name no document and occur in this one."""

    def concerns(self, piece: dict[str, Any]) -> bool:
        document = piece.get("document")
        return document == self.name if document else piece.get("quote") in self.loose_quotes

    def concerns_any(self, pieces: Pieces | None) -> bool:
        return any(map(self.concerns, pieces or ()))

    def redacted(self, pieces: Pieces) -> Pieces:
        """Results point at a piece by its position, so none is dropped."""
        return [
            {**each, "quote": ERASED} if self.concerns(each) and each.get("quote") else each
            for each in pieces
        ]


def erase_quotes(product: Product, name: str, texts: Sequence[SearchableText], echoes: set[str]) -> int:
    """Blank the quotes and the reference answers that rest on them. Returns how many questions had any.

    Reference answers that are among `echoes` go too. The document must have left the corpus already.
    """
    lock_questions(product)
    may_quote = ~Q(evidence=[]) | Q(reference_answer__in=echoes)
    questions = list(Question.objects.filter(may_quote, product=product))
    versions = list(QuestionVersion.objects.filter(may_quote, product=product))
    edits = list(Edit.objects.filter(question__product=product, changes__has_key="evidence"))
    evidence = [
        *(each.evidence for each in (*questions, *versions)),
        *(side or [] for edit in edits for side in edit.changes["evidence"]),
    ]
    redactor = _Redactor(name, _loose_quotes(evidence, texts) - _found_elsewhere(questions))

    questions = [q for q in questions if redactor.concerns_any(q.evidence) or q.reference_answer in echoes]
    versions = [v for v in versions if redactor.concerns_any(v.evidence) or v.reference_answer in echoes]
    once_quoting = {e.question_id for e in edits if any(map(redactor.concerns_any, e.changes["evidence"]))}
    once_quoting |= {pk for pk, sides in _answer_edits(product) if echoes.intersection(sides)}
    _redact_history(redactor, once_quoting | {question.pk for question in questions})
    _redact_versions(redactor, versions)
    _redact_questions(redactor, questions)
    PendingImport.objects.filter(product=product).delete()
    return len(questions)


def reference_answers(product: Product) -> set[str]:
    """All that the product's questions have or had."""
    answers = {side for _pk, sides in _answer_edits(product) for side in sides}
    for rows in (Question.objects.all(), QuestionVersion.objects.all()):
        answers.update(rows.filter(product=product).values_list("reference_answer", flat=True))
    return set(filter(None, answers))


def _answer_edits(product: Product) -> Iterable[tuple[int, list[str | None]]]:
    edits = Edit.objects.filter(question__product=product, changes__has_key="reference_answer")
    return edits.values_list("question", "changes__reference_answer")


def _loose_quotes(evidence: Iterable[Pieces], texts: Sequence[SearchableText]) -> set[str]:
    loose = {p["quote"] for pieces in evidence for p in pieces if p.get("quote") and not p.get("document")}
    finder = QuoteFinder(loose)
    return {quote for text in texts for quote in finder.quotes_in(text)}


def _found_elsewhere(questions: Iterable[Question]) -> set[str | None]:
    placed = (each for question in questions for each in question.placed_evidence().items())
    return {piece.quote for piece, place in placed if place.document and not place.missing}


def _redact_history(redactor: _Redactor, question_ids: set[int]) -> None:
    edits = list(Edit.objects.filter(question__in=question_ids))
    for edit in edits:
        if "evidence" in edit.changes:
            edit.changes["evidence"] = [side and redactor.redacted(side) for side in edit.changes["evidence"]]
        if "reference_answer" in edit.changes:
            edit.changes["reference_answer"] = [side and ERASED for side in edit.changes["reference_answer"]]
    Edit.objects.bulk_update(edits, ["changes"], batch_size=500)


def _redact_versions(redactor: _Redactor, versions: list[QuestionVersion]) -> None:
    for version in versions:
        version.evidence = redactor.redacted(version.evidence)
    QuestionVersion.objects.bulk_update(versions, ["evidence"], batch_size=500)
    # Under its old digest, a redacted version would be reused for the same question typed again.
    QuestionVersion.objects.filter(pk__in=[version.pk for version in versions]).update(
        reference_answer=None, digest=MD5(Concat("digest", Value(ERASED), F("pk"), output_field=TextField()))
    )


def _redact_questions(redactor: _Redactor, questions: list[Question]) -> None:
    for question in questions:
        # Two quotes from the document have become the same piece.
        pieces = zip(redactor.redacted(question.evidence), question.placed_evidence().values(), strict=True)
        unique = {repr(sorted(piece.items())): (piece, list(place)) for piece, place in pieces}
        question.evidence = [piece for piece, _place in unique.values()]
        question.places = [place for _piece, place in unique.values()]
    Question.objects.bulk_update(questions, ["evidence", "places"], batch_size=500)
    changed = Question.objects.filter(pk__in=[question.pk for question in questions])
    changed.update(reference_answer=None, revision=F("revision") + 1, updated_at=timezone.now())
    changed.filter(draft=True).delete()  # Written from the document, and approved by nobody.
