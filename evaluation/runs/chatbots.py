"""Connecting a customer's chatbot, and trying the connection on real questions."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import Actor
from documents.changing import lock
from documents.models import Product
from evaluation.runs.adopting import adopt_if_unmeasured
from evaluation.runs.held import HeldCorpus
from evaluation.runs.models import Run
from evaluation.runs.recording import outcome
from pipelines.editing import save_pipeline
from pipelines.models import Pipeline
from pipelines.outside.config import HttpConfig
from pipelines.outside.headers import stored_headers
from pipelines.outside.replies import read_reply
from pipelines.outside.search import OutsideSearch
from pipelines.passages import Retrieval
from questions.sources import questions_for_run
from questions.spec import QuestionSpec
from tenants.messages import show
from tenants.outbound import OutboundError
from tenants.storable import storable

TRIED_QUESTIONS = 3
SHOWN_CHARACTERS = 4000


@dataclass(frozen=True)
class Trial:
    question: str
    retrieval: Retrieval
    reply: str
    """The start of the reply as it came, for writing the expressions."""
    scored: bool
    rank: int | None
    error: str | None


@transaction.atomic
def connect_chatbot(actor: Actor, pipeline: Pipeline) -> Pipeline:
    """Save it. In a product that has never been measured there is nothing to protect, so it goes live."""
    lock(pipeline.product)
    save_pipeline(actor, pipeline)
    adopt_if_unmeasured(actor, pipeline)
    return pipeline


def try_chatbot(actor: Actor, pipeline: Pipeline, *, answers: bool = False) -> list[Trial]:
    """Ask a few of the product's questions, once each. The pipeline need not be saved, and no run is made."""
    pipeline.clean()
    product, config = pipeline.product, HttpConfig(**pipeline.config).for_a_page()
    audit.record(actor, "pipeline.test", pipeline.slug, product=product.slug)
    specs = _sample(product)
    search = OutsideSearch(config, stored_headers(pipeline), answers=answers)
    with ThreadPoolExecutor(config.concurrency) as pool:
        replies = list(pool.map(lambda spec: _ask(search, spec.question), specs))
    unsaved = Run(product=product, corpus_version=product.corpus_version, pipeline_config=pipeline.frozen())
    corpus = HeldCorpus(unsaved, None)
    trials = []
    for spec, (retrieval, reply) in zip(specs, replies, strict=True):
        found = outcome(spec, retrieval, corpus)
        scored, error = found.get("scored", False), show(found.get("error"))
        trials.append(Trial(spec.question, retrieval, reply, scored, found.get("rank"), error))
    return trials


def _sample(product: Product) -> Sequence[QuestionSpec]:
    _source, versions = questions_for_run(product)
    chosen = sorted(versions, key=lambda version: not version.evidence)[:TRIED_QUESTIONS]
    return [version.spec() for version in chosen] or [QuestionSpec("test", _("What can you help me with?"))]


def _ask(search: OutsideSearch, question: str) -> tuple[Retrieval, str]:
    shown = ""
    try:
        reply = search.fetch(question)
        shown = json.dumps(reply, indent=1, ensure_ascii=False)
        # A server that echoes the request would give the secrets away.
        for secret in filter(None, (value.split(" ")[-1] for value in search.headers.values())):
            shown = shown.replace(json.dumps(secret, ensure_ascii=False)[1:-1], "…")
        retrieval = read_reply(search.config, reply, answers=search.answers)
    except OutboundError as error:
        retrieval = Retrieval(error=error.message)
    return retrieval, storable(shown[:SHOWN_CHARACTERS])
