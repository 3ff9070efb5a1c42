"""Bytes to text."""

from charset_normalizer import from_bytes
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from documents.languages import LANGUAGES


def decode(data: bytes, language: str) -> str:
    """Read UTF-8, UTF-16 or the language's Windows code page, without a byte order mark.

    Given a free choice of encodings, the detector garbles many short German and Turkish files.
    """
    allowed = ["utf_8", "utf_16", LANGUAGES[language].code_page]
    readings = from_bytes(data, cp_isolation=allowed, threshold=10.0, preemptive_behaviour=False)
    # Bytes are not valid UTF-8 by chance, however much likelier "Â½" may look than "½".
    match = next((each for each in readings if "utf_8" in each.could_be_from_charset), readings.best())
    if match is None:
        raise ValidationError(
            _("The file is not readable as text. Save it as UTF-8 and try again."), code="encoding"
        )
    return str(match).removeprefix("\ufeff")
