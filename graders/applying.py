"""Applying a grader to a sample, which gives a verdict or a request for Claude."""

from dataclasses import replace

from accounts import audit
from accounts.actors import Actor
from documents.texts import text_hash
from graders.judges.judge import Judge
from graders.models import Grader, GraderVersion
from graders.samples import Outcome, Sample, Verdict
from graders.versions import version_of
from settings_app.claude.asking import ask_one
from settings_app.claude.requests import Reply, Request
from settings_app.models import TenantSettings
from tenants.errors import Refusal
from tenants.messages import message

MAX_TRIAL_TEXT = 100_000


def apply(version: GraderVersion, sample: Sample) -> Verdict | Request:
    if judge := version.judge:
        return judge.abstention(sample) or judge.request(sample, version.model, version.language)
    assert version.definition.check
    try:
        return version.definition.check(sample, **version.options)
    except Refusal:
        return Verdict(Outcome.ERROR, message("The model that compares meanings was not available."))


def read_reply(judge: Judge, sample: Sample, reply: Reply) -> Verdict:
    return Verdict(Outcome.ERROR, reply.error) if reply.error else judge.verdict(sample, reply.content)


def try_grader(actor: Actor, grader: Grader, sample: Sample) -> Verdict:
    """The verdict of a grader that need not be saved. A judge's call counts towards the budget."""
    grader.clean()
    version = version_of(grader, TenantSettings.load())
    step = apply(version, sample)
    if isinstance(step, Verdict):
        return step
    assert version.judge
    sources = tuple(map(text_hash, (*sample.passages, sample.answer)))
    audit.record(actor, "grader.try", grader.slug or grader.kind, product=grader.product.slug)
    return read_reply(version.judge, sample, ask_one(replace(step, sources=sources), "trial"))
