"""New evidence laid over a question's stored evidence.

A piece that the question already has is not checked again. So a question whose quote has gone
missing can still be edited, and its export can still be imported.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from questions.anchoring import Anchor, Claim, Remark, each_once
from questions.models import Place
from questions.parsing import PIECE_RULES
from questions.spec import Evidence

_POINTERS = ("document", "quote", "chunk_id")


@dataclass
class Merged:
    places: dict[Evidence, Place] = field(default_factory=dict)
    remarks: list[tuple[Evidence, Remark]] = field(default_factory=list)
    """By the piece as it was given."""


class EvidenceMerge:
    """`fields` are those that the new pieces speak about. The others keep their stored values."""

    def __init__(
        self,
        stored: Mapping[Evidence, Place],
        pieces: Iterable[Evidence],
        topic: str,
        fields: Collection[str] = PIECE_RULES,
    ) -> None:
        self._stored = stored
        self._fields = fields
        self._claims = [Claim(piece, topic) for piece in pieces]
        self._twins = defaultdict(list)
        for piece in stored:
            self._twins[self._identity(piece)].append(piece)

    def claims(self) -> list[Claim]:
        """What has to be looked up in the documents."""
        wanted = []
        for claim in self._claims:
            if twins := self._twins.get(self._identity(claim.piece)):
                wanted += [raised for twin in twins if (raised := self._raised(twin, claim))]
            else:
                wanted.append(claim)
        return wanted

    def result(self, anchors: Mapping[Claim, Anchor]) -> Merged:
        merged = Merged()
        for claim in self._claims:
            for outcome in self._outcomes(claim, anchors):
                merged.places[outcome.piece] = outcome.place
                if outcome.remark:
                    merged.remarks.append((claim.piece, outcome.remark))
        spoken = [name for name in _POINTERS if name in self._fields]
        for piece, place in self._stored.items():
            if not any(getattr(piece, name) for name in spoken):
                merged.places[piece] = place
        merged.places = each_once(merged.places.items())
        if len(self._fields) < len(PIECE_RULES) and merged.places == self._stored:
            merged.places = dict(self._stored)
        return merged

    def _outcomes(self, claim: Claim, anchors: Mapping[Claim, Anchor]) -> Iterator[Anchor]:
        known = self._identity(claim.piece) in self._twins
        outcome = Anchor(claim.piece) if known else anchors[claim]
        twins = self._twins.get(self._identity(outcome.piece), [])
        if not twins:
            yield outcome
        for twin in twins:
            if known and (raised := self._raised(twin, claim)):
                yield anchors[raised]
                continue
            grade = claim.piece.grade if "grade" in self._fields else twin.grade
            place = self._stored[twin]
            yield Anchor(replace(twin, grade=grade), place if grade else Place(place.document))

    def _raised(self, twin: Evidence, claim: Claim) -> Claim | None:
        """A piece with grade 0 need not be in the documents, so it is looked up once it becomes evidence."""
        if "grade" in self._fields and claim.piece.grade and not twin.grade:
            return replace(claim, piece=replace(twin, grade=claim.piece.grade))
        return None

    def _identity(self, piece: Evidence) -> tuple[object, ...]:
        return tuple(getattr(piece, name) for name in (*_POINTERS, "page") if name in self._fields)
