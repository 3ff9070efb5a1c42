"""An outside system's word that its documents changed."""

import unicodedata
from collections.abc import Sequence

from accounts.actors import Actor
from documents.changing import record_reported_change
from documents.models import Product
from pipelines.kinds import Kind
from pipelines.outside.config import HttpConfig


def report_change(actor: Actor, product: Product, documents: Sequence[str]) -> list[str]:
    """Returns the names as the system's passages get them, by which a report can tell what did the harm."""
    live = product.pipelines.filter(live=True, kind=Kind.HTTP).first()
    config = HttpConfig(**live.config) if live else HttpConfig()
    names = [unicodedata.normalize("NFC", config.our_name(name)) for name in documents if name]
    record_reported_change(actor, product, names)
    return names
