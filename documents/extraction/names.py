"""Document names, which are also their ids."""

import re
import unicodedata

from documents.extraction.extracted import UnreadableError
from documents.limits import MAX_NAME_LENGTH

_UNUSABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_LITTER = re.compile(r"(^|/)(__MACOSX/|\.[^/]|~\$|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)


def document_name(name: str) -> str:
    """The name in NFC: macOS writes "ü" as two characters, and Windows as one."""
    name = unicodedata.normalize("NFC", name).strip()
    if not name or len(name) > MAX_NAME_LENGTH or _UNUSABLE.search(name):
        raise UnreadableError("bad_name", {"limit": MAX_NAME_LENGTH})
    return name


def path_name(path: str) -> str:
    """The name of a file in a folder or an archive, without steps that a URL would resolve."""
    steps = path.replace("\\", "/").split("/")
    return document_name("/".join(step for step in steps if step not in ("", ".", "..")))


def is_litter(name: str) -> bool:
    """Whether an operating system or an office program left this file in a folder."""
    return bool(_LITTER.search(name))
