"""Which changed document made a question worse. Pure: two rankings in, a culprit out."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from evaluation.scoring.metrics import TOP
from pipelines.passages import TOP_K

NOTABLE_SHARE = 0.25


class Change(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    REMOVED = "removed"


class Harm(StrEnum):
    """What a document did to a question."""

    NEW = "new"  # It was added and outranks the evidence.
    GREW = "grew"  # Its new version outranks the evidence, which is elsewhere.
    REWRITTEN = "rewritten"  # It held the evidence, and its new version does not serve.
    REMOVED = "removed"  # It held the evidence, and was deleted or switched off.


@dataclass(frozen=True)
class Ranking:
    """The document of each retrieved passage, and the rank of the first right one."""

    documents: tuple[str | None, ...]
    rank: int | None

    @property
    def position(self) -> int:
        return self.rank or TOP_K + 1

    @property
    def hit(self) -> bool:
        return self.position <= TOP

    @property
    def worth(self) -> float:
        """The hit plus the reciprocal rank: what the question adds to the two main metrics."""
        return self.hit + (1 / self.rank if self.rank else 0.0)

    @property
    def source(self) -> str | None:
        """The document in which the evidence was found."""
        found = self.rank and self.rank <= len(self.documents)
        return self.documents[self.position - 1] if found else None

    def ahead(self, depth: int = TOP_K) -> Counter[str]:
        """How many of the first `depth` passages stand before the evidence, by document."""
        return Counter(name for name in self.documents[: min(self.position - 1, depth)] if name)


@dataclass(frozen=True)
class Move:
    """One question whose rank differs between two runs."""

    key: str
    before: Ranking
    after: Ranking
    evidence_missing: bool = False

    @property
    def broke(self) -> bool:
        return self.before.hit and not self.after.hit

    @property
    def fixed(self) -> bool:
        return self.after.hit and not self.before.hit

    @property
    def damage(self) -> float:
        return self.before.worth - self.after.worth


@dataclass(frozen=True)
class Suspect:
    document: str
    harm: Harm


@dataclass(frozen=True)
class Regression:
    move: Move
    displaced_by: tuple[str, ...]
    cause: Suspect | None


@dataclass(frozen=True)
class Culprit:
    """A document, with how many questions it broke and how many it lowered, those included."""

    document: str
    harm: Harm
    broke: int
    lowered: int


def attribute(
    moves: Sequence[Move], changes: Mapping[str, Change], *, same_pipeline: bool
) -> list[Regression]:
    """Give each worsened question at most one cause; the worst question comes first.

    Where several documents moved ahead of the evidence, the one that does most damage over all
    questions takes the blame, so a harmless upload is not named for arriving with a harmful one.
    """
    worse = sorted((move for move in moves if move.damage > 0), key=lambda m: (-m.damage, m.key))
    shares = [_suspects(move, changes, same_pipeline) for move in worse]
    guilt: defaultdict[Suspect, float] = defaultdict(float)
    for move, suspects in zip(worse, shares, strict=True):
        for suspect, passages in suspects.items():
            guilt[suspect] += move.damage * passages / suspects.total()

    regressions = []
    for move, suspects in zip(worse, shares, strict=True):
        ranked = sorted(suspects, key=lambda suspect: (-guilt[suspect], suspect.document))
        regressions.append(Regression(move, _displacers(move, ranked), next(iter(ranked), None)))
    return regressions


def culprits(regressions: Sequence[Regression], improved: Sequence[Move]) -> list[Culprit]:
    """The documents worth acting on, the most damaging first.

    Any upload moves some question down a place. A document that broke none is named only if,
    less what it improved, it did a notable share of all the damage.
    """
    blamed: defaultdict[Suspect, list[Move]] = defaultdict(list)
    for regression in regressions:
        if regression.cause:
            blamed[regression.cause].append(regression.move)
    gains: defaultdict[str | None, float] = defaultdict(float)
    for move in improved:
        gains[move.after.source] -= move.damage
    net = {s: sum(move.damage for move in moves) - gains[s.document] for s, moves in blamed.items()}
    notable = NOTABLE_SHARE * sum(regression.move.damage for regression in regressions)
    return [
        Culprit(suspect.document, suspect.harm, broke, len(blamed[suspect]))
        for suspect in sorted(blamed, key=lambda suspect: (-net[suspect], suspect.document))
        if (broke := sum(move.broke for move in blamed[suspect])) or net[suspect] >= notable
    ]


def _suspects(move: Move, changes: Mapping[str, Change], same_pipeline: bool) -> Counter[Suspect]:
    """The changed documents that can explain the fall, weighted by their passages."""
    source = move.before.source or ""
    if changes.get(source) == Change.REMOVED:
        return Counter([Suspect(source, Harm.REMOVED)])
    rewritten = changes.get(source) == Change.REPLACED
    if move.evidence_missing:
        return Counter([Suspect(source, Harm.REWRITTEN)] if rewritten else [])

    # Only what stands in the top 5 can have pushed the evidence out of it. Where its own document
    # was rewritten, the rest of the fall needs explaining too.
    intruders = _intruders(move, changes, TOP if move.broke else TOP_K, same_pipeline)
    if intruders and (not rewritten or _intruders(move, changes, TOP_K, same_pipeline)):
        return intruders
    return Counter([Suspect(source, Harm.REWRITTEN)] if rewritten and same_pipeline else [])


def _intruders(
    move: Move, changes: Mapping[str, Change], depth: int, same_pipeline: bool
) -> Counter[Suspect]:
    """The changed documents that overtook the evidence in the first `depth` places.

    Some passage always fills a place that the evidence left, so they count only when they account
    for half of the fall, or all of it if the pipeline could be the cause.
    """
    intruders = Counter(
        {
            Suspect(name, Harm.NEW if changes[name] == Change.ADDED else Harm.GREW): passages
            for name, passages in _overtakers(move, depth).items()
            if name in changes and name != move.before.source
        }
    )
    fall = min(move.after.position, depth + 1) - move.before.position
    return intruders if intruders.total() >= (fall / 2 if same_pipeline else fall) else Counter()


def _overtakers(move: Move, depth: int) -> Counter[str]:
    return move.after.ahead(depth) - move.before.ahead()


def _displacers(move: Move, suspects: Sequence[Suspect]) -> tuple[str, ...]:
    """The documents that pushed the evidence down. Evidence that is gone was not pushed."""
    if suspects:
        return tuple(s.document for s in suspects if s.harm in (Harm.NEW, Harm.GREW))
    if move.evidence_missing:
        return ()
    return tuple(name for name, _ in _overtakers(move, TOP).most_common())
