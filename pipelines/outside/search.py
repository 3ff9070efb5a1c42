"""Asks an outside system, a few questions at a time. Its replies are never reused."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any

from pipelines.models import Pipeline
from pipelines.outside.config import HttpConfig
from pipelines.outside.headers import stored_headers
from pipelines.outside.replies import read_reply
from pipelines.passages import Retrieval
from pipelines.searching import Search, SearchError
from tenants.context import current_tenant
from tenants.messages import message
from tenants.outbound import Client, OutboundError

SLICE_SECONDS = 3.0
MOST_AT_ONCE = 100
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 10.0


class OutsideSearch(Search):
    def __init__(self, config: HttpConfig, headers: Mapping[str, str], *, answers: bool = False) -> None:
        self.config, self.headers, self.answers = config, headers, answers
        self.client = Client.for_tenant(current_tenant())
        self.revisions = {}

    @classmethod
    def of_run(cls, pipeline_id: int | None, frozen: Mapping[str, Any], *, answers: bool) -> "OutsideSearch":
        """The secret headers belong to the pipeline's present address, and go to no other."""
        config = HttpConfig(**frozen["config"])
        pipeline = Pipeline.objects.filter(pk=pipeline_id or 0, config__url=config.url).first()
        if pipeline is None:
            raise SearchError(message("The pipeline was deleted or moved to another address."))
        return cls(config, stored_headers(pipeline), answers=answers)

    def retrieve_some(self, questions: Sequence[str]) -> list[Retrieval]:
        deadline = time.monotonic() + SLICE_SECONDS
        asked: list[Future[Retrieval]] = []
        with ThreadPoolExecutor(self.config.concurrency) as pool:
            for question in questions[:MOST_AT_ONCE]:
                if len(busy := [each for each in asked if not each.done()]) >= self.config.concurrency:
                    wait(busy, return_when=FIRST_COMPLETED)
                if asked and time.monotonic() > deadline:
                    break
                asked.append(pool.submit(self._retrieve_one, question))
        return [each.result() for each in asked]

    def fetch(self, question: str) -> Any:
        """One attempt, and the reply's JSON. Raises `OutboundError`."""
        url, body = self.config.call_for(question, answers=self.answers)
        reply = self.client.request("POST", url, headers=self.headers, json=body, seconds=self.config.timeout)
        return reply.raise_for_status().json()

    def _retrieve_one(self, question: str, attempt: int = 0) -> Retrieval:
        started = time.monotonic()
        try:
            retrieval = read_reply(self.config, self.fetch(question), answers=self.answers)
        except OutboundError as error:
            pause = error.retry_after or FIRST_PAUSE * 2**attempt
            if not error.retryable or attempt == self.config.retries or pause > LONGEST_PAUSE:
                return Retrieval(error=error.message)
            time.sleep(pause)
            return self._retrieve_one(question, attempt + 1)
        return replace(retrieval, seconds=time.monotonic() - started)
