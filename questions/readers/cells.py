"""The evidence that one row gives, in cells that may each hold several values."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from questions.parsing import PIECE_RULES
from questions.readers.formats import Column, recognise
from questions.values import as_list, is_blank

_NOTHING = {"-", "\u2013", "\u2014", "n/a"}
_PAGE_WORD = re.compile(r"^(?:s|p|pp|sf|seiten?|pages?|sayfa)\b\.?\s*|\.\s*sayfa$", re.I)
_PAGE_SEPARATOR = re.compile(r"[;|&\n]|,(?!0+$|[0-9]+[eE])| (?:und|and|ve) ")
_PAGE_RANGE = re.compile(r"([0-9]{1,6})\s*[-\u2013]\s*([0-9]{1,6})")
_LONGEST_RANGE = 50


def cell_values(cell: Any, column: Column) -> list[Any]:
    """The values in a cell. In a list an empty one stays, to keep parallel lists in step."""
    if isinstance(cell, str) and cell.strip().lower() in _NOTHING:
        return []
    if column.field == "page" and isinstance(cell, str):
        return [page for part in as_list(cell, _PAGE_SEPARATOR) for page in _pages(part)]
    values = as_list(cell, column.separator)
    if column.noise:
        values = [column.noise.sub("", v) if isinstance(v, str) else v for v in values]
    return values


def group_columns(columns: Sequence[Column | None]) -> list[dict[str, int]]:
    """For each piece of evidence that a row can hold, the index of each of its fields."""
    groups: dict[int, dict[str, int]] = defaultdict(dict)
    for index, column in enumerate(columns):
        if column and column.field in PIECE_RULES:
            number = column.group
            while column.field in groups[number]:
                number += 1
            groups[number][column.field] = index
    return [groups[number] for number in sorted(groups)]


def spread(values: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """A piece for each position of the lists. A single value goes to all of them."""
    values = {name: items for name, items in values.items() if not all(map(is_blank, items))}
    if values.keys() <= {"grade"}:
        return
    if len(values.get("quote", ())) == 1 and "page" in values:
        # One quote that runs over several pages is still one piece.
        values["page"] = values["page"][:1]
    count = max(map(len, values.values()))
    for name, items in values.items():
        if len(items) not in (1, count):
            message = _("This cell lists %(these)d values, and another in its row %(those)d.")
            raise ValidationError({name: message % {"these": len(items), "those": count}})
    for position in range(count):
        piece = {name: items[position % len(items)] for name, items in values.items()}
        if any(not is_blank(piece[name]) for name in piece if len(values[name]) == count):
            yield piece


def nested_pieces(cell: Any) -> Iterator[Any]:
    """The items of an `evidence` value: objects, whose keys are read like headers, or quotes."""
    for item in as_list(cell):
        if not isinstance(item, dict):
            yield {"quote": item} if isinstance(item, str) else item
        elif item.keys() <= PIECE_RULES.keys():
            yield item
        else:
            keys = [str(key) for key in item]
            columns = recognise(keys, {})[1]
            names = [c.field if c and c.field else k for k, c in zip(keys, columns, strict=True)]
            yield dict(zip(names, item.values(), strict=True))


def _pages(part: Any) -> list[Any]:
    if not isinstance(part, str):
        return [part]
    part = _PAGE_WORD.sub("", part.strip())
    if (span := _PAGE_RANGE.fullmatch(part)) and 0 <= int(span[2]) - int(span[1]) < _LONGEST_RANGE:
        return list(range(int(span[1]), int(span[2]) + 1))
    return [part]
