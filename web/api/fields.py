"""Serializer fields that several subjects use."""

from typing import Any

from rest_framework import serializers

from tenants.messages import show


class MessageField(serializers.CharField):
    """A stored message, in the request's language."""

    def __init__(self, **kwargs: Any) -> None:
        kwargs.setdefault("read_only", True)
        kwargs.setdefault("allow_null", True)
        super().__init__(**kwargs)

    def to_representation(self, value: Any) -> Any:
        return show(value)
