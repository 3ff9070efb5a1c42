"""What is asked of Claude, and what comes back."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from html import escape
from typing import Any

from tenants.messages import Message


@dataclass(frozen=True)
class Request:
    """`system` is cached by Claude, so it holds what many requests share.

    With a `schema` the reply is JSON that fits it, otherwise text. Thinking counts towards `max_tokens`.
    `sources` are the hashes of the stored texts that the reply derives from, for erasure.
    """

    model: str
    system: str
    user: str
    schema: dict[str, Any] | None = None
    max_tokens: int = 4096
    sources: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        return sha256(json.dumps([self.model, self.system, self.user, self.schema]).encode()).hexdigest()

    @cached_property
    def size(self) -> int:
        """In bytes."""
        return len(f"{self.system}{self.user}{json.dumps(self.schema)}".encode())


@dataclass(frozen=True)
class Reply:
    content: Any = None
    error: Message | None = None


def tagged(tag: str, text: str, **attributes: object) -> str:
    """Users' text for a prompt. It is escaped, so it can neither close this tag nor open another."""
    opening = "".join(f' {name}="{escape(str(value))}"' for name, value in attributes.items())
    return f"<{tag}{opening}>\n{escape(text, quote=False)}\n</{tag}>"


def numbered(tag: str, texts: Iterable[str]) -> list[str]:
    return [tagged(tag, text, number=number) for number, text in enumerate(texts, 1)]


def object_schema(**properties: dict[str, Any]) -> dict[str, Any]:
    """An object as structured output needs it. Claude writes the properties in this order."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
