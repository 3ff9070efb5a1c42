"""What a page or a request needs from the models at once. A worker of its own computes it."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from documents.models import Product
from pipelines.chunking import cut_by_rule
from pipelines.config import BuiltinConfig
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from pipelines.outside.config import HttpConfig
from pipelines.outside.headers import stored_headers
from pipelines.outside.search import OutsideSearch
from pipelines.passages import Passage, Retrieval
from tenants.errors import Conflict, Unavailable
from tenants.messages import Message
from tenants.queries import ask


def search(product: Product, questions: Sequence[str]) -> list[Retrieval]:
    """What the live pipeline returns today. The default settings stand in for one that cannot be asked.

    Raises `Unavailable` while the documents are being indexed, and `Conflict` if it cannot work.
    """
    if outside := product.pipelines.filter(live=True, kind=Kind.HTTP).first():
        # Asked from here, so that a slow chatbot cannot hold up the worker that all tenants share.
        config = HttpConfig(**outside.config).for_a_page()
        return OutsideSearch(config, stored_headers(outside)).retrieve(questions)
    return [
        Retrieval(tuple(Passage(**passage | {"pages": tuple(passage["pages"])}) for passage in passages))
        for passages in _ask("pipelines.search", product.pk, list(questions))
    ]


def passages_for(product: Product, question: str) -> tuple[Passage, ...]:
    """`search` for one question, where its error is the whole request's."""
    [found] = search(product, [question])
    if found.error:
        raise Unavailable(found.error)
    return found.passages


def passage_spans(product: Product, text: str) -> list[tuple[int, int]]:
    """Where the product's built-in search cuts this document's text."""
    chunking = BuiltinConfig.from_json(builtin_for(product).config).chunking
    if chunking.strategy != "semantic":
        return cut_by_rule(text, chunking)
    return [(start, end) for start, end in _ask("pipelines.split", product.pk, text)]


def similarities(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """How alike each two texts are in meaning: the default embedder's cosine, from -1 to 1."""
    return list(_ask("pipelines.similarities", [list(pair) for pair in pairs])) if pairs else []


def builtin_for(product: Product) -> Pipeline:
    """The live pipeline if it is built in, else the default settings."""
    live = product.pipelines.filter(live=True, kind=Kind.BUILTIN).first()
    return live or Pipeline(product=product)


def _ask(name: str, *args: Any) -> Any:
    reply = ask(name, *args)
    if "failure" in reply:
        raise Conflict(Message.from_json(reply["failure"]))
    if "value" not in reply:
        raise Unavailable(_("The documents are still being prepared for searching. Try again in a moment."))
    return reply["value"]
