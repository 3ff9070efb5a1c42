"""Single values, as JSON gives them and as people type them into cells."""

import ast
import json
import re
import unicodedata
import warnings
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from documents.quotes import fold
from tenants.storable import is_storable

_NUMBER = re.compile(r"\+?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?")
_YES = {"true", "yes", "y", "1", "1.0", "x", "wahr", "ja", "j", "doğru", "evet", "e", "✓"}
_NO = {"false", "no", "n", "0", "0.0", "falsch", "nein", "yanliş", "hayir", "h"}
_LIST_OF_LITERALS = re.compile(r"\[\s*(?:['\"{0-9].*)?\]", re.DOTALL)
_MAX_LITERAL_LENGTH = 1_000_000


class Decimal(float):
    """A JSON number that remembers its spelling, so that the id 1.10 does not become 1.1."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


class DateText(str):
    """A spreadsheet cell that held a date or a time, in ISO spelling."""


class FractionText(str):
    """A spreadsheet cell that held a fraction. Its format may have shown 0.19 as "19 %"."""


_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)


def load_json(source: str, start: int = 0) -> tuple[Any, int]:
    """The JSON value that begins at `start`, and the offset of its end."""
    try:
        return _DECODER.raw_decode(source, start)
    except json.JSONDecodeError as error:
        message = _("This is not valid JSON: see line %(line)d, character %(column)d.") % {
            "line": error.lineno,
            "column": error.colno,
        }
    except RecursionError:
        message = _("The JSON is nested too deeply.")
    except ValueError:
        message = _("The JSON holds a number that is too large.")
    raise ValidationError(message)


def is_blank(value: object) -> bool:
    # pandas writes a missing value as NaN, the one value that differs from itself.
    return value is None or value != value or (isinstance(value, str) and not value.strip())


def check_storable(text: str) -> None:
    if not is_storable(text):
        raise ValidationError(
            _("The text holds a character that cannot be stored (NUL or a lone surrogate).")
        )


def as_text(value: object, limit: int) -> str | None:
    """Trimmed text with plain line breaks. A number counts as the text that spells it."""
    if is_blank(value):
        return None
    if isinstance(value, Decimal):
        value = value.spelling
    elif isinstance(value, int | float) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str):
        raise ValidationError(_("Enter text."))
    text = value.strip().replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > limit:
        raise ValidationError(
            _("The text has %(length)d characters; at most %(limit)d are allowed.")
            % {"length": len(text), "limit": limit}
        )
    check_storable(text)
    return text


def as_number(value: object, lowest: int, highest: int) -> int | None:
    if is_blank(value):
        return None
    spelled = unicodedata.normalize("NFKC", str(value).strip()[:100]).replace(",", ".")
    # In "1.000" and "1,000" the zeros may be decimals or thousands.
    if _NUMBER.fullmatch(spelled) and not spelled.endswith(".000"):
        number = float(spelled)
        if number.is_integer() and lowest <= number <= highest:
            return int(number)
    raise ValidationError(
        _("Enter a whole number from %(lowest)d to %(highest)d.") % {"lowest": lowest, "highest": highest}
    )


def as_flag(value: object) -> bool:
    if isinstance(value, bool):
        return value
    word = fold(str(value)) if isinstance(value, str | int | float) else ""
    if word not in _YES and word not in _NO:
        raise ValidationError(_("Enter yes or no."))
    return word in _YES


def as_list(value: object, separator: re.Pattern[str] | None = None) -> list[Any]:
    """The items of a list, of a cell that spells one in JSON or Python, or of a joined cell."""
    if isinstance(value, list | tuple):
        return list(value)
    if is_blank(value):
        return []
    if not isinstance(value, str):
        return [value]
    items = _literal_list(value.strip())
    if items is not None:
        return items
    return [part for part in (separator.split(value) if separator else [value]) if part.strip()]


def as_object(value: object) -> dict[str, Any] | None:
    """An object, or a cell that spells one in JSON."""
    if is_blank(value):
        return None
    if isinstance(value, str):
        source = value.strip()
        value, end = load_json(source)
        value = value if end == len(source) else None
    if not isinstance(value, dict):
        raise ValidationError(_("Enter a JSON object of names and values."))
    return value


def _literal_list(cell: str) -> list[Any] | None:
    if not _LIST_OF_LITERALS.fullmatch(cell):
        return None
    try:
        items, end = load_json(cell)
    except ValidationError:
        items, end = _python_literal(cell), len(cell)
    return items if isinstance(items, list) and end == len(cell) else None


def _python_literal(cell: str) -> object:
    if len(cell) > _MAX_LITERAL_LENGTH:
        return None
    # NumPy prints its arrays without commas, where Python would join the neighbouring strings.
    cell = re.sub(r"""(?<=['"])\n (?=['"])""", ", ", cell)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
