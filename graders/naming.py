"""Graders' names for messages that are translated when they are read."""

from django.utils import translation

from documents.models import Product
from graders.editing import graders_of
from tenants.messages import Message


def grader_names(product: Product) -> dict[str, Message]:
    """By slug. A name that an editor gave is passed as a value, so that it is never translated."""
    with translation.override(None):
        return {
            grader.slug: Message("%(name)s", {"name": grader.name}) if grader.name else Message(grader.title)
            for grader in graders_of(product)
        }
