"""Turns what a local function returned into a result that the service accepts."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import PureWindowsPath
from typing import Any

from avs_eval_client.service import Json

# The service scores ten passages. Graders see more, as the generator may have.
MAX_PASSAGES = 50

PASSAGES = ("retrieved", "chunks", "documents")
ANSWER = ("answer", "cevap")
CHUNK_ID = ("chunk_id", "id")
TEXT = ("text", "content")
DOCUMENT = ("document", "file_name")
# Text from PDF files holds these, and the service would refuse the whole submission for one.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def to_result(reply: object) -> Json:
    """Accepts a list of passages, or a mapping with passages, an answer and tool calls."""
    fields: Mapping[str, Any] = reply if isinstance(reply, Mapping) else {"retrieved": reply}
    passages = _first(fields, PASSAGES)
    if isinstance(passages, str | bytes | Mapping) or not isinstance(passages, Iterable):
        # Not scored as a miss: that would report a typing mistake as a loss of quality.
        raise TypeError("expected a list of passages, or a dict with one under 'retrieved' or 'chunks'")
    result: Json = {"retrieved": [_passage(item) for item in islice(passages, MAX_PASSAGES)]}
    if (answer := _first(fields, ANSWER)) is not None:
        if not isinstance(answer, str):
            raise TypeError(f"the answer must be text, not {type(answer).__name__}")
        result["answer"] = _text(answer)
    if tool_calls := fields.get("tool_calls"):
        result["tool_calls"] = list(tool_calls)
    # A value that cannot be sent costs this question, not the whole submission.
    json.dumps(result, allow_nan=False)
    return result


def _passage(item: Any) -> Json:
    if isinstance(item, str):
        return {"text": _text(item)}
    if not isinstance(item, Mapping):
        item = _from_haystack(item)
    fields = {
        "document": _first(item, DOCUMENT),
        "chunk_id": _first(item, CHUNK_ID),
        "text": _first(item, TEXT),
    }
    passage: Json = {name: _text(value) for name, value in fields.items() if value is not None}
    if not passage:
        raise TypeError("a passage needs at least one of 'document', 'chunk_id' (or 'id') and 'text'")
    if item.get("score") is not None:
        passage["score"] = float(item["score"])
    return passage


def _text(value: object) -> str:
    return _UNSTORABLE.sub(" ", str(value))


def _from_haystack(document: Any) -> Json:
    if not (hasattr(document, "content") and hasattr(document, "meta")):
        raise TypeError(f"a passage cannot be a {type(document).__name__}")
    # Haystack's converters record `file_path`; this class splits at either kind of slash.
    file_name = PureWindowsPath(document.meta.get("file_path") or "").name or None
    return {
        "document": _first(document.meta, DOCUMENT) or file_name,
        "chunk_id": document.meta.get("chunk_id", document.id),
        "text": document.content,
        "score": document.score,
    }


def _first(mapping: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    return next((mapping[name] for name in names if mapping.get(name) is not None), None)
