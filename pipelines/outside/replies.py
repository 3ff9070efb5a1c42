"""Reads an outside system's reply. One that has another shape than promised is an error, never a miss."""

from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from documents.limits import MAX_PAGES
from pipelines.outside.config import RANGES, HttpConfig
from pipelines.passages import Passage, Retrieval
from tenants.messages import message
from tenants.outbound import OutboundError
from tenants.storable import storable

MAX_TOOL_CALLS = 100
MAX_NAME = 1000


def read_reply(config: HttpConfig, reply: Any, *, answers: bool) -> Retrieval:
    found = _pick(config.passages, reply)
    if not isinstance(found, list):
        raise OutboundError(message("The reply has no list of passages at “%(path)s”.", path=config.passages))
    passages = tuple(_passage(config, each) for each in found[: RANGES["top_k"][1]])
    if not answers:
        return Retrieval(passages)
    # Without an answer the passages still count; grading reports what is missing.
    answer, calls = _pick(config.answer, reply), _pick(config.tool_calls, reply)
    calls = calls[:MAX_TOOL_CALLS] if isinstance(calls, list) else []
    return Retrieval(
        passages,
        answer=storable(answer) if isinstance(answer, str) else None,
        tool_calls=tuple(call for call in calls if isinstance(call, dict)),
    )


def _passage(config: HttpConfig, item: Any) -> Passage:
    text = item if isinstance(item, str) else _pick(config.text, item)
    document, score = _name(_pick(config.document, item)), _pick(config.score, item)
    return Passage(
        document=config.our_name(document) if document else None,
        chunk_id=_name(_pick(config.chunk_id, item)),
        text=storable(text) if isinstance(text, str) else None,
        score=float(score) if type(score) in (int, float) and abs(score) < 1e300 else None,
        pages=_pages(_pick(config.page, item)),
    )


def _pick(expression: str, value: Any) -> Any:
    try:
        return jmespath.search(expression, value) if expression else None
    except (JMESPathError, TypeError, ValueError, RecursionError):
        raise OutboundError(
            message("The expression “%(path)s” does not fit the reply.", path=expression)
        ) from None


def _pages(value: Any) -> tuple[int, ...]:
    """One page or a list of them, as 3, 3.0 or "3"."""
    given = value[:MAX_PAGES] if isinstance(value, list) else [value]
    typed = (str(page).strip().removesuffix(".0") for page in given if type(page) in (str, int, float))
    return tuple(int(page) for page in typed if page.isdecimal() and len(page) < 7)


def _name(value: Any) -> str | None:
    """Many systems number their documents and passages."""
    return (storable(str(value))[:MAX_NAME].strip() or None) if type(value) in (str, int) else None
