"""Serializer fields that several subjects use."""

from typing import Any

from rest_framework import serializers

from tenants.messages import show


class MessageField(serializers.CharField):
    """A stored message, in the request's language."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"read_only": True, "allow_null": True} | kwargs)

    def to_representation(self, value: Any) -> Any:
        return show(value)
