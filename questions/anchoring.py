"""Evidence against the documents that we hold.

A loosely spelled document name becomes the real one, a quote must occur whole, and a short quote
grows to its sentence. Evidence for a document that we do not hold stays as it was given.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from documents.corpus import CorpusDocument, corpus_at, ever_had_documents
from documents.models import Product
from documents.quotes import SearchableText, fold, is_short, sentence_around, squeeze
from questions.finding import QuoteFinder, read_documents, resolve_names
from questions.models import Place
from questions.parsing import PIECE_RULES, printable
from questions.spec import Evidence, QuestionSpec

_MOST_COPIES = 12
_WORD = re.compile(r"\w{3,}")


@dataclass(frozen=True, slots=True)
class Claim:
    """A piece to look up. `topic` picks among the copies of a short quote.

    A `fixed` piece was found once, so its name and quote are taken literally and never rewritten.
    """

    piece: Evidence
    topic: str = ""
    fixed: bool = False


@dataclass(frozen=True, slots=True)
class Remark:
    field: str
    message: str
    refused: bool = False


@dataclass(frozen=True, slots=True)
class Anchor:
    piece: Evidence
    place: Place = field(default_factory=Place)
    remark: Remark | None = None


@dataclass(frozen=True, slots=True)
class _Copy:
    document: str
    quote: str


def topic_of(question: str, reference_answer: str | None) -> str:
    return f"{question} {reference_answer or ''}"


def can_change(piece: Evidence) -> bool:
    """Whether anchoring may rewrite the piece, and not only find it."""
    return bool(piece.document or (piece.quote and is_short(piece.quote)))


def anchor(product: Product, claims: Sequence[Claim], among: Collection[str] | None = None) -> list[Anchor]:
    """Each claim's outcome at `product.corpus_version`.

    A quote that names no document is looked for in all of them, or in those `among`.
    """
    if not claims or not ever_had_documents(product):
        return [Anchor(claim.piece) for claim in claims]
    typed = {claim.piece.document for claim in claims if claim.piece.document and not claim.fixed}
    meanings = resolve_names(product, typed)
    candidates = {
        claim: [name] if claim.fixed else meanings[name] for claim in claims if (name := claim.piece.document)
    }
    names = {name for fits in candidates.values() for name in fits}
    held = {each.name: each for each in corpus_at(product, product.corpus_version, names)}
    copies = _copies_in_named(candidates, held)
    if loose := {claim for claim in claims if claim.piece.quote and not claim.piece.document}:
        copies |= _copies_anywhere(loose, corpus_at(product, product.corpus_version, among))
    return [
        _judge(claim, [held[n] for n in candidates.get(claim, ()) if n in held], copies[claim])
        for claim in claims
    ]


def settle(product: Product, specs: Sequence[QuestionSpec]) -> list[QuestionSpec]:
    """Questions that are not stored, as storing would leave them. Nothing is refused."""
    claims = {
        (spec.key, piece): Claim(piece, topic_of(spec.question, spec.reference_answer))
        for spec in specs
        for piece in spec.evidence
        if can_change(piece)
    }
    anchors = anchor(product, list(claims.values()))
    settled = {key: each.piece for key, each in zip(claims, anchors, strict=True)}
    return [
        replace(
            spec,
            evidence=tuple(each_once((settled.get((spec.key, p), p), Place()) for p in spec.evidence)),
        )
        for spec in specs
    ]


def each_once(placed: Iterable[tuple[Evidence, Place]]) -> dict[Evidence, Place]:
    """Pieces that point at the same text would be credited twice. The first stays, with their best grade."""
    pieces = dict(placed)
    if len(pieces) < 2:
        return pieces
    firsts: dict[tuple[object, ...], tuple[Evidence, Place]] = {}
    for piece, place in pieces.items():
        target = (piece.document, piece.chunk_id, squeeze(piece.quote) if piece.quote else piece.page)
        first, first_place = firsts.setdefault(target, (piece, place))
        if piece.grade > first.grade:
            # Only evidence can be missing, so the flag comes with the grade.
            firsts[target] = replace(first, grade=piece.grade), first_place if first.grade else place
    return dict(firsts.values())


def _copies_in_named(
    candidates: dict[Claim, list[str]], held: dict[str, CorpusDocument]
) -> defaultdict[Claim, list[_Copy]]:
    by_document = defaultdict(list)
    for claim, names in candidates.items():
        for name in names:
            if claim.piece.quote and name in held:
                by_document[name].append(claim)
    copies: defaultdict[Claim, list[_Copy]] = defaultdict(list)
    for document, text in read_documents([held[name] for name in by_document]):
        claims = by_document[document.name]
        present = set(QuoteFinder({claim.piece.quote or "" for claim in claims}).quotes_in(text))
        for claim in claims:
            if claim.piece.quote in present:
                copies[claim] += _copies(claim, document, text)
    return copies


def _copies_anywhere(claims: Collection[Claim], documents: list[CorpusDocument]) -> dict[Claim, list[_Copy]]:
    by_quote = defaultdict(list)
    for claim in claims:
        by_quote[claim.piece.quote or ""].append(claim)
    finder = QuoteFinder(by_quote)
    copies: dict[Claim, list[_Copy]] = {claim: [] for claim in claims}
    for document, text in read_documents(documents):
        for quote in finder.quotes_in(text):
            for claim in by_quote[quote]:
                if len(copies[claim]) < _MOST_COPIES:
                    copies[claim] += _copies(claim, document, text)
    return copies


def _copies(claim: Claim, document: CorpusDocument, text: SearchableText) -> list[_Copy]:
    """What a quote that the text holds would become: itself, or each sentence around it."""
    quote, page = claim.piece.quote or "", claim.piece.page
    if claim.fixed or not is_short(quote):
        return [_Copy(document.name, quote)]
    if page and page <= len(document.page_starts):
        start, end = [*document.page_starts, None][page - 1 : page + 1]
        on_page = SearchableText(text.text[start:end])
        text = on_page if on_page.contains(quote) else text
    around = (sentence_around(text.text, span) for span in text.whole_word_spans(quote, _MOST_COPIES))
    sentences = dict.fromkeys(PIECE_RULES["quote"](text.text[start:end]) for start, end in around)
    return [_Copy(document.name, sentence) for sentence in sentences if sentence]


def _judge(claim: Claim, documents: list[CorpusDocument], copies: list[_Copy]) -> Anchor:
    piece = claim.piece
    if copies and not piece.document:
        return _found(claim, piece, copies)
    if copies and len({copy.document for copy in copies}) == 1:
        return _found(claim, replace(piece, document=copies[0].document), copies)
    names = {"document": printable(piece.document), "quote": printable(piece.quote)}
    if not piece.quote and piece.chunk_id and len(documents) != 1:
        return Anchor(piece)
    if copies:
        documents = [each for each in documents if any(c.document == each.name for c in copies)]
    if len(documents) > 1:
        message = _("“%(document)s” fits several documents: %(names)s. Give the whole name.") % {
            **names,
            "names": ", ".join(each.name for each in documents[:5]),
        }
        return _missing(piece, Remark("document", message, refused=True))
    if piece.document and not documents:
        message = _("The document “%(document)s” is not among the searched documents.") % names
        return _missing(piece, Remark("document", message))
    if documents:
        piece = replace(piece, document=documents[0].name)
        names["document"] = documents[0].name
    if not documents:
        return _missing(piece, Remark("quote", _("No document holds “%(quote)s”.") % names))
    if piece.quote:
        message = _("“%(quote)s” does not occur in %(document)s. Copy the words exactly.") % names
        return _missing(piece, Remark("quote", message, refused=True))
    return _on_page(piece, documents[0])


def _found(claim: Claim, piece: Evidence, copies: list[_Copy]) -> Anchor:
    quote = piece.quote or ""
    for copy in copies:
        if copy.quote == quote or squeeze(copy.quote) == squeeze(quote):
            return Anchor(piece, Place(copy.document))
    wanted = set(_WORD.findall(fold(claim.topic)))
    best = max(copies, key=lambda copy: len(wanted.intersection(_WORD.findall(fold(copy.quote)))))
    remark = None
    if len({copy.quote for copy in copies}) > 1:
        message = _("“%(quote)s” occurs more than once. This sentence was taken: “%(sentence)s”")
        remark = Remark("quote", message % {"quote": quote, "sentence": printable(best.quote, 200)})
    return Anchor(replace(piece, quote=best.quote), Place(best.document), remark)


def _on_page(piece: Evidence, document: CorpusDocument) -> Anchor:
    pages = len(document.page_starts)
    if piece.page and pages and piece.page > pages and not piece.chunk_id:
        message = _("%(document)s has no page %(page)d; its last page is %(last)d.") % {
            "document": document.name,
            "page": piece.page,
            "last": pages,
        }
        return _missing(piece, Remark("page", message, refused=True))
    remark = None
    if piece.page and not pages:
        message = _("%(document)s has no page numbers, so all of it counts as evidence.")
        remark = Remark("page", message % {"document": document.name})
    return Anchor(piece, Place(document.name), remark)


def _missing(piece: Evidence, remark: Remark) -> Anchor:
    # What was judged irrelevant may leave the corpus without anybody having to act.
    return Anchor(piece, Place(missing=True), remark) if piece.grade else Anchor(piece)
