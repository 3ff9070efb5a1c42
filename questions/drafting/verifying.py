"""From Claude's replies to drafts. What cannot be verified, or is there already, is dropped."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from html import unescape
from typing import Any

from django.core.exceptions import ValidationError

from questions.anchoring import Claim, anchor, topic_of
from questions.drafting.excerpts import Excerpt
from questions.duplicates import first_twins
from questions.editing import free_key
from questions.history import Revision, save_revisions
from questions.models import Drafting, Edit, Question
from questions.parsing import spec_from_json


def store_drafts(drafting: Drafting, replies: Sequence[tuple[Excerpt, Any]]) -> None:
    """Counts on the drafting, without saving it. The caller holds `lock_questions`."""
    product = drafting.product
    written = [data for excerpt, content in replies for data in _written(excerpt, content)]
    verified = list(_verified(drafting, written))
    stored = dict(product.questions.values_list("key", "question"))
    twins = first_twins([each.spec.question for each in verified], list(stored.values()))
    drafts = []
    for revision, twin in zip(verified, twins, strict=True):
        if twin is None:
            spec = replace(revision.spec, key=free_key(revision.spec.question, stored))
            stored[spec.key] = spec.question
            drafts.append(replace(revision, spec=spec))
    save_revisions(drafts, Edit.Origin.DRAFTING, drafting.started_by)
    drafting.drafted += len(drafts)
    drafting.duplicates += len(verified) - len(drafts)
    drafting.unverified += len(written) - len(verified)


def _written(excerpt: Excerpt, content: Any) -> Iterator[dict[str, Any]]:
    """No more than was asked for. The prompt escaped the excerpt, so what is copied from it is escaped."""
    for item in content["answerable"][: excerpt.answerable]:
        yield {
            "question": unescape(item["question"]),
            "reference_answer": unescape(item["answer"]),
            "evidence": [{"document": excerpt.document, "quote": unescape(item["quote"])}],
        }
    for question in content["unanswerable"][: excerpt.unanswerable]:
        yield {"question": unescape(question), "answerable": False}


def _verified(drafting: Drafting, written: list[dict[str, Any]]) -> Iterator[Revision]:
    specs = []
    for data in written:
        with suppress(ValidationError):
            specs.append(spec_from_json({**data, "active": False}))
    claims = [
        Claim(piece, topic_of(spec.question, spec.reference_answer))
        for spec in specs
        for piece in spec.evidence
    ]
    anchors = iter(anchor(drafting.product, claims))
    for spec in specs:
        found = [next(anchors) for _piece in spec.evidence]
        if all(each.piece.quote and each.place.document and spec.reference_answer for each in found):
            yield Revision(
                Question(product=drafting.product, draft=True, model_labelled=True),
                replace(spec, evidence=tuple(each.piece for each in found)),
                [each.place for each in found],
            )
