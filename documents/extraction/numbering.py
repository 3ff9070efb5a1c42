"""The numbers that Word puts before list items and headings. The file holds only the rules for them."""

from collections import defaultdict
from dataclasses import dataclass

from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement as Element

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_LARGEST_SPELLED = 3999


@dataclass(frozen=True)
class _Level:
    start: int
    style: str
    pattern: str
    """Such as "§ %1.%2", where %n stands for the count at level n."""
    paragraph_style: str | None
    legal: bool
    """Whether the counts of the levels above are shown in digits too."""


@dataclass(frozen=True)
class _List:
    family: str | None
    """Lists of one family count on together, unless one of them starts a level anew."""
    levels: dict[int, _Level]
    restarts: dict[int, int]


class Numbering:
    """Counts paragraphs in the order in which it is shown them."""

    def __init__(self, rules: Element | None, styles: Element) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in styles.iterchildren(qn("w:style"))}
        self._lists = {} if rules is None else _lists(rules)
        self._counts: defaultdict[str | None, dict[int, int]] = defaultdict(dict)

    def label(self, paragraph: Element) -> str:
        """Empty for a bullet, and for a paragraph outside any list."""
        if not self._lists or (place := self._place(paragraph)) is None:
            return ""
        found, depth = place
        level, counts = found.levels[depth], self._counts[found.family]
        counts[depth] = found.restarts.pop(depth, counts.get(depth, level.start - 1) + 1)
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        if level.style == "bullet":
            return ""
        label = level.pattern
        for index, above in found.levels.items():
            if index <= depth:
                count = counts.setdefault(index, above.start)
                label = label.replace(f"%{index + 1}", _spelled(count, "" if level.legal else above.style))
        return label

    def _place(self, paragraph: Element) -> tuple[_List, int] | None:
        """The paragraph's list and level, from its own settings or else from its style's ancestry."""
        sources, names = [paragraph], [_value(paragraph, "w:pPr/w:pStyle")]
        while (style := self._styles.get(names[-1])) is not None and style not in sources:
            sources.append(style)
            names.append(_value(style, "w:basedOn"))

        def setting(name: str) -> str | None:
            return next(filter(None, (_value(each, f"w:pPr/w:numPr/{name}") for each in sources)), None)

        found = self._lists.get(setting("w:numId"))
        if found is None:
            return None
        by_style = {level.paragraph_style: depth for depth, level in found.levels.items()}
        depth = _number(setting("w:ilvl"), by_style.get(names[0], 0) if names[0] else 0)
        return (found, depth) if depth in found.levels else None


def _lists(rules: Element) -> dict[str | None, _List]:
    families = {each.get(qn("w:abstractNumId")): each for each in rules.iterchildren(qn("w:abstractNum"))}
    by_style = {name: key for key, each in families.items() if (name := _value(each, "w:styleLink"))}
    lists = {}
    for entry in rules.iterchildren(qn("w:num")):
        key = _value(entry, "w:abstractNumId")
        if key not in families:
            continue
        key = by_style.get(_value(families[key], "w:numStyleLink") or "", key)
        levels = {
            _depth(each): _level(each) for rule in (families[key], entry) for each in rule.iter(qn("w:lvl"))
        }
        restarts = {
            _depth(each): _number(start, 1)
            for each in entry.iterchildren(qn("w:lvlOverride"))
            if (start := _value(each, "w:startOverride"))
        }
        lists[entry.get(qn("w:numId"))] = _List(key, levels, restarts)
    return lists


def _level(rule: Element) -> _Level:
    return _Level(
        start=_number(_value(rule, "w:start"), 0),
        style=_value(rule, "w:numFmt") or "decimal",
        pattern=_value(rule, "w:lvlText") or "",
        paragraph_style=_value(rule, "w:pStyle"),
        legal=rule.find(qn("w:isLgl")) is not None,
    )


def _spelled(count: int, style: str) -> str:
    if style == "none":
        return ""
    if not 0 < count <= _LARGEST_SPELLED or not style.endswith(("Letter", "Roman")):
        return f"{count:02}" if style == "decimalZero" else str(count)
    text = ""
    if style.endswith("Letter"):
        repeats, letter = divmod(count - 1, 26)
        text = chr(ord("a") + letter) * (repeats + 1)
    else:
        for worth, signs in _ROMAN:
            repeats, count = divmod(count, worth)
            text += signs * repeats
    return text.upper() if style.startswith("upper") else text


def _value(parent: Element, path: str) -> str | None:
    found = parent.find("/".join(map(qn, path.split("/"))))
    return None if found is None else found.get(qn("w:val"))


def _depth(element: Element) -> int:
    return _number(element.get(qn("w:ilvl")), 0)


def _number(text: str | None, default: int) -> int:
    return int(text[:9]) if text and text.isdecimal() else default
