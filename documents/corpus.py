"""What a product's corpus held at any version, and what changed between two versions."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from documents.models import CorpusEntry, Product, ReportedChange, Upload


@dataclass(frozen=True, slots=True)
class CorpusDocument:
    name: str
    text_hash: str
    page_starts: tuple[int, ...] = ()
    """The offset in the text at which each page begins; empty for a format without pages."""


@dataclass(frozen=True)
class Changes:
    added: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return sorted((*self.added, *self.replaced, *self.removed))


def corpus_at(product: Product, version: int, names: Iterable[str] | None = None) -> list[CorpusDocument]:
    """The documents that were searched at this version, or those of them in `names`, by name."""
    entries = CorpusEntry.objects.filter(_held_at(version), product=product)
    if names is not None:
        entries = entries.filter(name__in=set(names))
    return _documents(entries)


def changes_between(product: Product, old: int, new: int) -> Changes:
    """The net difference. Documents that an outside system reported count as replaced."""
    span = (min(old, new) + 1, max(old, new))
    touched = CorpusEntry.objects.filter(Q(since__range=span) | Q(until__range=span), product=product)
    before = {each.name: each for each in _documents(touched.filter(_held_at(old)))}
    after = {each.name: each for each in _documents(touched.filter(_held_at(new)))}
    added, removed = after.keys() - before.keys(), before.keys() - after.keys()
    replaced = {name for name in before.keys() & after.keys() if before[name] != after[name]}
    reports = ReportedChange.objects.filter(product=product, corpus_version__range=span)
    for names in reports.values_list("documents", flat=True):
        replaced.update(names)
    return Changes(tuple(sorted(added)), tuple(sorted(replaced - added - removed)), tuple(sorted(removed)))


def has_pending_upload(product: Product) -> bool:
    return Upload.objects.filter(product=product, finished_at=None).exists()


def ever_had_documents(product: Product) -> bool:
    return CorpusEntry.objects.filter(product=product).exists()


def _held_at(version: int) -> Q:
    return Q(since__lte=version) & (Q(until=None) | Q(until__gt=version))


def _documents(entries: QuerySet[CorpusEntry]) -> list[CorpusDocument]:
    rows = entries.order_by("name").values_list("name", "text_hash", "page_starts")
    return [CorpusDocument(name, text_hash, tuple(starts)) for name, text_hash, starts in rows]
