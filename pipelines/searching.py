"""How a worker asks any kind of pipeline for passages."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from documents.models import Product
from pipelines.kinds import Kind
from pipelines.passages import Passage, Retrieval
from tenants.jobs import Queue
from tenants.messages import Message, message


class SearchError(Exception):
    """The pipeline cannot answer any question, and trying again would not help."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.text % message.params)
        self.message = message


@dataclass(frozen=True)
class Progress:
    done: int
    total: int

    @property
    def ready(self) -> bool:
        return self.done == self.total


class Search(ABC):
    """One pipeline on one corpus version. Any method may raise `SearchError`."""

    revisions: dict[str, str]
    """The commit of each model in use."""

    def prepare(self, seconds: float) -> Progress:
        """Index for about this long. The other methods finish the index if it is not ready."""
        return Progress(0, 0)

    @abstractmethod
    def retrieve_some(self, questions: Sequence[str]) -> list[Retrieval]:
        """Answer as many of the leading questions as take a few seconds, and at least one."""

    def retrieve(self, questions: Sequence[str]) -> list[Retrieval]:
        retrievals: list[Retrieval] = []
        while len(retrievals) < len(questions):
            retrievals += self.retrieve_some(questions[len(retrievals) :])
        return retrievals

    def passages(self, document: str | None) -> Sequence[Passage] | None:
        """One document's passages, or all. None where we do not hold the documents."""
        return None


def open_search(
    pipeline_id: int | None,
    frozen: Mapping[str, Any],
    product: Product,
    corpus_version: int,
    *,
    answers: bool = False,
) -> Search:
    """`frozen` is from `Pipeline.frozen()`; the id leads to its secrets. Only workers open a built-in one.

    `answers` asks an outside system for its answers too. Built-in answers come with grading.
    """
    if frozen["kind"] == Kind.BUILTIN:
        from pipelines.builtin.search import BuiltinSearch  # Imports torch and Haystack.

        return BuiltinSearch(frozen, product, corpus_version)
    if frozen["kind"] == Kind.HTTP:
        from pipelines.outside.search import OutsideSearch  # It imports this module.

        return OutsideSearch.of_run(pipeline_id, frozen, answers=answers)
    raise SearchError(message("This pipeline cannot be asked. Its results have to be sent in."))


def queue_for(kind: str) -> Queue:
    return Queue.LIVE if kind == Kind.BUILTIN else Queue.IO
