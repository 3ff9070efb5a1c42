"""Documents' texts, kept in this process in the form in which quotes are looked for.

Folding long documents anew would be most of the work of a run in which little changed.
"""

from collections import OrderedDict
from threading import Lock

from documents.quotes import SearchableText
from documents.texts import load_texts
from pipelines.upkeep import last_erasure
from tenants.context import current_tenant

_KEPT_CHARACTERS = 20_000_000
_KEPT_DOCUMENTS = 20_000

_kept: OrderedDict[tuple[str, str], SearchableText] = OrderedDict()
"""By schema and hash, the longest unused first."""
_last_erasures: dict[str, int] = {}
_lock = Lock()


def prepared_texts(hashes: set[str]) -> dict[str, SearchableText]:
    """By hash. Erased texts are left out."""
    schema = current_tenant().schema_name
    with _lock:
        texts = {key: _kept[schema, key] for key in hashes if (schema, key) in _kept}
        for key in texts:
            _kept.move_to_end((schema, key))
    loaded = load_texts(hashes - texts.keys())
    if new := {key: SearchableText(text) for key, text in loaded.items() if text}:
        with _lock:
            _kept.update({(schema, key): text for key, text in new.items()})
            size = sum(len(each.text) for each in _kept.values())
            while size > _KEPT_CHARACTERS or len(_kept) > _KEPT_DOCUMENTS:
                size -= len(_kept.popitem(last=False)[1].text)
    return texts | new


def drop_if_erased() -> bool:
    """Forget the tenant's texts if one has been erased since the last call. True if so."""
    schema, erasure = current_tenant().schema_name, last_erasure()
    with _lock:
        if _last_erasures.setdefault(schema, erasure) == erasure:
            return False
        _last_erasures[schema] = erasure
        for key in [key for key in _kept if key[0] == schema]:
            del _kept[key]
    return True
