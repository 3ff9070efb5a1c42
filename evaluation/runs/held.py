"""The documents that scoring looks into, as they were at a run's corpus version."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache

from documents.corpus import changes_between, corpus_at
from documents.models import Product
from documents.quotes import SearchableText
from evaluation.runs.models import Run, Workload
from evaluation.runs.prepared import drop_if_erased, prepared_texts
from evaluation.scoring.matching import HeldDocument
from pipelines.kinds import Kind
from pipelines.passages import Passage
from pipelines.searching import Search
from questions.checking import checked_version
from questions.finding import QuoteFinder, read_documents
from questions.models import Place, QuestionVersion
from questions.spec import Evidence

_MOST_COPIES = 20


class HeldCorpus:
    """A `scoring.matching.Corpus` that loads only the documents that it is asked for."""

    def __init__(self, run: Run, search: Search | None) -> None:
        self._run = run
        self._search = search
        self._documents: dict[str, HeldDocument | None] = {}
        self._searchable = cache(SearchableText)
        self.searched = run.kind == Kind.BUILTIN
        if drop_if_erased():
            _search_for_quotes.cache_clear()

    def load(self, names: Iterable[str]) -> None:
        if wanted := set(names) - self._documents.keys():
            self._documents |= dict.fromkeys(wanted) | self._fetch(wanted)

    def document(self, name: str) -> HeldDocument | None:
        self.load([name])
        return self._documents[name]

    def documents_with(self, quote: str) -> Sequence[str]:
        """The stored questions tell where to look. Only a quote that they do not know is searched for."""
        places, changed = self._last_check
        place = places.get(quote, Place())
        if place.document and (seen := self.document(place.document)) and seen.text.contains(quote):
            return [place.document]
        return _search_for_quotes(self._run, changed if place.missing else None).get(quote, ())

    def last_seen(self, quote: str) -> str | None:
        return self._last_check[0].get(quote, Place()).document

    def passages(self, document: str) -> Sequence[Passage]:
        return (self._search and self._search.passages(document)) or ()

    def searchable(self, passage: str) -> SearchableText:
        return self._searchable(passage)

    @cached_property
    def _last_check(self) -> tuple[dict[str, Place], frozenset[str] | None]:
        """Where quotes were when the questions were last checked, and which documents differ from then."""
        product = self._run.product
        checked = checked_version(product)
        places = _places_of_loose_quotes(product)
        if checked_version(product) != checked:
            return places, None
        return places, frozenset(changes_between(product, checked, self._run.corpus_version).names)

    def _fetch(self, names: set[str]) -> dict[str, HeldDocument]:
        entries = corpus_at(self._run.product, self._run.corpus_version, names)
        texts = prepared_texts({entry.text_hash for entry in entries})
        return {
            entry.name: HeldDocument(texts[entry.text_hash], entry.page_starts)
            for entry in entries
            if entry.text_hash in texts
        }


@lru_cache(maxsize=8)
def _search_for_quotes(run: Run, among: frozenset[str] | None) -> dict[str, list[str]]:
    """The documents that hold each quote that names none. One pass serves all of a run's slices."""
    documents = corpus_at(run.product, run.corpus_version, among)
    ids = Workload.objects.filter(run=run).values_list("version_ids", flat=True).first()
    if not (documents and ids):
        return {}
    asked = QuestionVersion.objects.filter(pk__in=ids).values_list("evidence", flat=True)
    pieces = [Evidence.from_json(piece) for evidence in asked for piece in evidence]
    finder = QuoteFinder({piece.quote for piece in pieces if piece.quote and not piece.document})
    found: dict[str, list[str]] = {}
    for document, text in read_documents(documents):
        for quote in finder.quotes_in(text):
            if len(names := found.setdefault(quote, [])) < _MOST_COPIES:
                names.append(document.name)
    return found


def _places_of_loose_quotes(product: Product) -> dict[str, Place]:
    """Where the stored quotes that name no document were last seen."""
    questions = product.questions.filter(evidence__contains=[{"document": None}])
    return {
        piece.quote: place
        for question in questions.only("product", "evidence", "places")
        for piece, place in question.placed_evidence().items()
        if piece.quote and not piece.document
    }
