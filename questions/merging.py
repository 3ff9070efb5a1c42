"""New evidence laid over a question's stored evidence.

A piece that the question already has is not checked again. So a question whose quote has gone
missing can still be edited, and its export can still be imported.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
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
        # A piece with grade 0 need not be in the documents, so it is looked up once it becomes evidence.
        raised = {replace(each.piece, grade=0) for each in self._claims if each.piece.grade}
        for piece in stored:
            if "grade" not in fields or piece not in raised:
                self._twins[self._identity(piece)].append(piece)

    def claims(self) -> list[Claim]:
        """What has to be looked up in the documents."""
        return [each for each in self._claims if self._identity(each.piece) not in self._twins]

    def result(self, anchors: Mapping[Claim, Anchor]) -> Merged:
        merged = Merged()
        for claim in self._claims:
            known = self._identity(claim.piece) in self._twins
            outcome = Anchor(claim.piece) if known else anchors[claim]
            if twins := self._twins.get(self._identity(outcome.piece)):
                for twin in twins:
                    grade = claim.piece.grade if "grade" in self._fields else twin.grade
                    place = self._stored[twin]
                    merged.places[replace(twin, grade=grade)] = place if grade else Place(place.document)
                continue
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

    def _identity(self, piece: Evidence) -> tuple[object, ...]:
        return tuple(getattr(piece, name) for name in (*_POINTERS, "page") if name in self._fields)
