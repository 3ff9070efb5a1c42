"""The documents that scoring looks into, as they were at a run's corpus version."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from threading import Lock

from documents.corpus import changes_between, corpus_at
from documents.models import Product
from documents.quotes import SearchableText, squeeze
from documents.texts import load_texts
from evaluation.runs.models import Run
from evaluation.scoring.matching import HeldDocument
from pipelines.passages import Passage
from pipelines.searching import Search
from questions.checking import checked_version
from questions.models import Place

_KEPT_CHARACTERS = 20_000_000
_KEPT_DOCUMENTS = 20_000

# By the hash of the text, so a tenant can reach only entries for texts that it has itself.
_prepared: OrderedDict[str, SearchableText] = OrderedDict()
_lock = Lock()


class HeldCorpus:
    """A `scoring.matching.Corpus` that loads only the documents that it is asked for."""

    def __init__(self, run: Run, search: Search | None) -> None:
        self._run = run
        self._search = search
        self._documents: dict[str, HeldDocument | None] = {}
        self._searchable = cache(SearchableText)
        self.searched = run.kind == "builtin"

    def load(self, names: Iterable[str]) -> None:
        if wanted := set(names) - self._documents.keys():
            self._documents |= dict.fromkeys(wanted) | self._fetch(wanted)

    def document(self, name: str) -> HeldDocument | None:
        self.load([name])
        return self._documents[name]

    def documents_with(self, quote: str) -> Iterator[str]:
        """Reads the whole corpus only when the stored questions do not tell where to look."""
        places, changed = self._last_check
        place = places.get(quote, Place())
        if place.document and (seen := self.document(place.document)) and seen.text.contains(quote):
            yield place.document
        if place.missing and changed is not None:
            self.load(changed)
            documents = {name: held for name in changed if (held := self._documents[name])}
        else:
            documents = self._everything
        wanted = squeeze(quote)
        for name, held in documents.items():
            if wanted in held.text.squeezed and held.text.contains(quote):
                yield name

    def passages(self, document: str) -> Sequence[Passage]:
        return (self._search and self._search.passages(document)) or ()

    def searchable(self, passage: str) -> SearchableText:
        return self._searchable(passage)

    @cached_property
    def _last_check(self) -> tuple[dict[str, Place], list[str] | None]:
        """Where quotes were when the questions were last checked, and which documents differ from then."""
        product = self._run.product
        checked = checked_version(product)
        places = places_of_loose_quotes(product)
        if checked_version(product) != checked:
            return places, None
        return places, changes_between(product, checked, self._run.corpus_version).names

    @cached_property
    def _everything(self) -> dict[str, HeldDocument]:
        return self._fetch(None)

    def _fetch(self, names: set[str] | None) -> dict[str, HeldDocument]:
        entries = corpus_at(self._run.product, self._run.corpus_version, names)
        texts = _texts({entry.text_hash for entry in entries})
        return {
            entry.name: HeldDocument(texts[entry.text_hash], entry.page_starts)
            for entry in entries
            if entry.text_hash in texts
        }


def places_of_loose_quotes(product: Product) -> dict[str, Place]:
    """Where the stored quotes that name no document were last seen."""
    questions = product.questions.filter(evidence__contains=[{"document": None}])
    return {
        piece.quote: place
        for question in questions.only("product", "evidence", "places")
        for piece, place in question.placed_evidence().items()
        if piece.quote and not piece.document
    }


def _texts(hashes: set[str]) -> dict[str, SearchableText]:
    """Folding long documents anew would be most of the work of a run in which little changed."""
    with _lock:
        texts = {key: _prepared[key] for key in hashes if key in _prepared}
        for key in texts:
            _prepared.move_to_end(key)
    loaded = load_texts(hashes - texts.keys())
    if new := {key: SearchableText(text) for key, text in loaded.items() if text}:
        with _lock:
            _prepared.update(new)
            size = sum(len(each.text) for each in _prepared.values())
            while size > _KEPT_CHARACTERS or len(_prepared) > _KEPT_DOCUMENTS:
                size -= len(_prepared.popitem(last=False)[1].text)
    return texts | new
