"""Keeping stored evidence in step with the documents.

A question may arrive before its document. Its evidence is then anchored when the document does.
From there on it is only checked: if a new version loses the quote, the question is flagged, and
nothing replaces the quote unasked.
"""

from collections.abc import Iterable
from dataclasses import replace

from documents.corpus import changes_between, ever_had_documents
from documents.models import Product
from questions.anchoring import Anchor, Claim, anchor, each_once, topic_of
from questions.history import Revision, save_revisions
from questions.models import Edit, Place, Question, QuestionSet
from questions.spec import Evidence


def lock_questions(product: Product) -> None:
    """Become the only writer of the product's questions, with their flags up to date.

    Call it in a transaction. It refreshes `product.corpus_version`, so that what the caller
    anchors describes the same corpus as every other question.
    """
    state, _created = QuestionSet.objects.select_for_update().get_or_create(product=product)
    product.refresh_from_db(fields=["corpus_version"])
    if state.checked_version == product.corpus_version:
        return
    questions = Question.objects.filter(product=product).exclude(evidence=[])
    save_revisions(recheck(product, state.checked_version, questions), Edit.Origin.DOCUMENTS)
    state.checked_version = product.corpus_version
    state.save()


def checked_version(product: Product) -> int:
    versions = QuestionSet.objects.filter(product=product).values_list("checked_version", flat=True)
    return versions.first() or 0


def recheck(product: Product, since: int, questions: Iterable[Question]) -> list[Revision]:
    """What the documents' changes after version `since` do to these questions. Writes nothing."""
    if since == product.corpus_version or not ever_had_documents(product):
        return []
    changed = set(changes_between(product, since, product.corpus_version).names)
    placed = [(question, question.placed_evidence()) for question in questions]
    moved: dict[tuple[int, Evidence], Claim] = {}
    unseen: dict[tuple[int, Evidence], Claim] = {}
    for question, places in placed:
        topic = topic_of(question.question, question.reference_answer)
        for piece, place in places.items():
            claim = Claim(piece, topic, fixed=place.document is not None)
            if place.document in changed:
                moved[question.pk, piece] = claim
            elif place.document is None or (place.missing and not piece.document):
                # The documents that did not change have been searched for this one before.
                unseen[question.pk, piece] = claim
    anchors = {
        **dict(zip(moved, anchor(product, list(moved.values())), strict=True)),
        **dict(zip(unseen, anchor(product, list(unseen.values()), changed), strict=True)),
    }
    revisions = []
    for question, places in placed:
        now = each_once(_updated(p, at, anchors.get((question.pk, p))) for p, at in places.items())
        if now != places:
            spec = replace(question.spec(), evidence=tuple(now))
            revisions.append(Revision(question, spec, list(now.values())))
    return revisions


def _updated(piece: Evidence, place: Place, outcome: Anchor | None) -> tuple[Evidence, Place]:
    if outcome is None:
        return piece, place
    return outcome.piece, Place(outcome.place.document or place.document, outcome.place.missing)
