"""One call through the SDK, and what it came to. This runs on threads, so it never uses the database."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import anthropic
import httpx2
from jsonschema import Draft202012Validator

from settings_app.claude.ledger import TIMEOUT
from settings_app.claude.models import Call
from settings_app.claude.prices import Tokens
from settings_app.claude.requests import Request
from tenants.messages import Message, message
from tenants.storable import storable

State = Call.State
_UNREACHABLE = message("Claude could not be reached.")


@dataclass(frozen=True)
class Attempt:
    """`fatal` means that no other request would fare better."""

    state: Call.State
    content: Any = None
    error: Message | None = None
    tokens: Tokens = field(default_factory=Tokens)
    retry_after: float | None = None
    fatal: bool = False


def connect(key: str) -> anthropic.Anthropic:
    # Retries are ours: each needs its own share of the budget, and a long wait must not hold a worker.
    timeout = httpx2.Timeout(TIMEOUT.total_seconds(), connect=5)
    return anthropic.Anthropic(api_key=key, max_retries=0, timeout=timeout)


def send(client: anthropic.Anthropic, request: Request, max_tokens: int) -> Attempt:
    try:
        # Not `parse()`, which hides the stop reason and the usage of a reply that is cut off.
        reply = client.messages.create(
            model=request.model,
            max_tokens=max_tokens,
            system=[{"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}],
            messages=[{"role": "user", "content": request.user}],
            output_config=(
                {"format": {"type": "json_schema", "schema": request.schema}}
                if request.schema
                else anthropic.omit
            ),
        )
        tokens = Tokens(
            int(reply.usage.input_tokens),
            int(reply.usage.output_tokens),
            int(reply.usage.cache_creation_input_tokens or 0),
            int(reply.usage.cache_read_input_tokens or 0),
        )
        text = "".join(block.text for block in reply.content if block.type == "text")
    except anthropic.APIStatusError as error:
        return _refused(error, request.model)
    except anthropic.APIError as error:
        unsent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
        return Attempt(State.FAILED if unsent else State.LOST, error=_UNREACHABLE)
    except (AttributeError, TypeError, ValueError):
        # The SDK passes on whatever a gateway answers with status 200.
        return Attempt(State.LOST, error=message("The reply did not come from Claude's Messages API."))
    return replace(_read(request, reply.stop_reason, text), tokens=tokens)


def _read(request: Request, stop_reason: str | None, text: str) -> Attempt:
    if stop_reason == "max_tokens":
        return Attempt(State.CUT_OFF, error=message("Claude's reply was cut off, also with more room."))
    if stop_reason == "refusal":
        return Attempt(State.UNUSABLE, error=message("Claude refused to reply."))
    if stop_reason == "end_turn" and text.strip():
        if request.schema is None:
            return Attempt(State.ANSWERED, storable(text.strip()))
        with suppress(ValueError, RecursionError):
            content = _respelled(json.loads(text), request.schema)
            if Draft202012Validator(request.schema).is_valid(content):
                return Attempt(State.ANSWERED, storable(content))
    return Attempt(State.UNUSABLE, error=message("Claude's reply was incomplete or not in the agreed form."))


def _respelled(content: Any, schema: dict[str, Any]) -> Any:
    """Structured output does not guarantee the letter case of an enum's values."""
    if isinstance(content, dict):
        return {
            key: _respelled(part, schema.get("properties", {}).get(key, {})) for key, part in content.items()
        }
    if isinstance(content, list):
        return [_respelled(part, schema.get("items", {})) for part in content]
    choices = {choice.casefold(): choice for choice in schema.get("enum", ()) if isinstance(choice, str)}
    return choices.get(content.casefold(), content) if isinstance(content, str) else content


def _refused(error: anthropic.APIStatusError, model: str) -> Attempt:
    status = error.status_code
    key = message("Anthropic does not accept the API key. An admin can replace it in the settings.")
    fatal = {
        401: key,
        402: message("The Anthropic account has no credit left."),
        403: message("The API key is not allowed to use the model %(model)s.", model=model),
        404: message(
            "Anthropic does not know the model %(model)s. An admin can correct it in the settings.",
            model=model,
        ),
    }
    if status in fatal:
        return Attempt(State.REJECTED, error=fatal[status], fatal=True)
    retry_after = _seconds(error.response.headers.get("retry-after", ""))
    if status == 429:
        throttled = message("Anthropic's rate limit for this key did not lift.")
        return Attempt(State.THROTTLED, error=throttled, retry_after=retry_after)
    if status in (408, 409) or status >= 500:
        unavailable = message("Claude is unavailable (status %(status)s).", status=status)
        return Attempt(State.FAILED, error=unavailable, retry_after=retry_after)
    detail = storable(str(error.api_message or status))[:300]
    return Attempt(State.REJECTED, error=message("Anthropic rejected the request: %(detail)s", detail=detail))


def _seconds(header: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", header):
        return float(header)
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    return None
