"""Sentences that a worker writes and someone reads later, in their own language.

`message` and `counted_message` are gettext keywords: give them literal text. Django is imported only to
show a message, so that pure code can make one.
"""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Message:
    text: str
    params: dict[str, Any] = field(default_factory=dict)
    plural: str | None = None

    def __str__(self) -> str:
        from django.utils.translation import gettext, ngettext

        text = ngettext(self.text, self.plural, self.params["count"]) if self.plural else gettext(self.text)
        return text % {name: _shown(value) for name, value in self.params.items()} if self.params else text

    def to_json(self) -> dict[str, Any]:
        params = {k: v.to_json() if isinstance(v, Message) else v for k, v in self.params.items()}
        return {"text": self.text, "params": params} | ({"plural": self.plural} if self.plural else {})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Message":
        params = {k: cls.from_json(v) if isinstance(v, dict) else v for k, v in stored["params"].items()}
        return cls(stored["text"], params, stored.get("plural"))


def message(text: str, /, **params: Any) -> Message:
    """Placeholders are `%(name)s`. Their values are strings, numbers or other messages."""
    return Message(text, params)


def counted_message(singular: str, plural: str, /, count: int, **params: Any) -> Message:
    return Message(singular, {"count": count, **params}, plural)


def show(stored: dict[str, Any] | None) -> str | None:
    """A stored message in the active language."""
    return str(Message.from_json(stored)) if stored else None


def _shown(value: Any) -> Any:
    from django.utils.formats import number_format

    return number_format(f"{value:.2f}") if isinstance(value, float) else value
