import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone
from django_tenants.utils import tenant_context

from settings_app.claude import ledger
from settings_app.claude.asking import CONCURRENCY, NO_KEY, OVER_BUDGET, ask_many, ask_one
from settings_app.claude.models import Call, Month, StoredReply
from settings_app.claude.prices import Tokens, cost_of
from settings_app.claude.requests import Request, object_schema
from settings_app.claude.stored import forget_replies
from settings_app.models import TenantSettings
from tests.fixtures.claude import KEY, Response, error, message, set_claude

SCHEMA = object_schema(reason={"type": "string"}, score={"type": "integer", "enum": [0, 1, 2, 3, 4, 5]})
REQUEST = Request("claude-sonnet-5-6", "Judge.", "An answer.", SCHEMA, sources=("a", "b"))
GOOD = {"reason": "Looks right.", "score": 5}


def many(count, prefix="Answer"):
    return [replace(REQUEST, user=f"{prefix} {number}") for number in range(count)]


def test_a_reply_is_structured_cached_by_claude_and_bought_once(claude):
    assert [reply.content for reply in ask_many([REQUEST, REQUEST], "a").replies] == [GOOD, GOOD]
    assert ask_one(REQUEST, "b").content == GOOD
    [call] = claude.calls
    assert call.schema == SCHEMA
    assert call.body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert ledger.usage_of("a").cost == ledger.spent_this_month() == Decimal("0.0007")


def test_cached_tokens_have_their_own_prices_and_an_unlisted_model_the_highest():
    tokens = Tokens(input=1000, output=1000, cache_write=1000, cache_read=1000)
    assert cost_of("claude-opus-5-6", tokens) == Decimal("0.0292")
    assert cost_of("claude-next", tokens) == Decimal("0.0735")
    assert cost_of("claude-haiku-4-5-20251001", tokens) == cost_of("claude-haiku-4-5", tokens)


def test_a_choice_in_another_letter_case_is_that_choice(claude):
    verdicts = {"type": "array", "items": {"type": "string", "enum": ["pass", "fail"]}}
    request = replace(REQUEST, schema=object_schema(reason={"type": "string"}, verdicts=verdicts))
    claude.queue = [message({"reason": "Fail", "verdicts": ["Fail", "PASS"]})]
    assert ask_one(request, "a").content == {"reason": "Fail", "verdicts": ["fail", "pass"]}


def test_a_cut_off_reply_gets_one_retry_with_more_room_and_its_tokens_count(claude):
    claude.respond = lambda call: message('{"reason": "It', stop_reason="max_tokens", thinking="Hm.")
    [reply] = ask_many([REQUEST], "a").replies
    assert "cut off" in str(reply.error)
    assert [call.body["max_tokens"] for call in claude.calls] == [4096, 16384]
    assert ledger.usage_of("a").output_tokens == 100


def test_a_thinking_block_before_the_reply_is_skipped(claude):
    claude.queue = [message("{", stop_reason="max_tokens"), message(GOOD, thinking='{"score": 0}')]
    assert ask_one(REQUEST, "a").content == GOOD


@pytest.mark.parametrize(
    "response",
    [
        message(GOOD, stop_reason="refusal"),
        message(GOOD, stop_reason="schema_enforcement_failed"),
        message({"reason": "Fine."}),
        message({"reason": "Fine.", "score": 7}),
        message({"reason": "Fine.", "score": True}),
        message('{"reason": "Fine.", "score": NaN}'),
        message("It passes."),
        message(""),
        error(400, "invalid_request_error", "prompt is too long"),
    ],
)
def test_an_unusable_reply_is_an_error_and_is_not_stored(claude, response):
    claude.queue = [response]
    reply = ask_one(REQUEST, "a")
    assert (reply.content, bool(reply.error), len(claude.calls)) == (None, True, 1)
    assert ask_one(REQUEST, "a").content == GOOD


def test_characters_that_postgresql_refuses_are_replaced(claude):
    claude.queue = [message({"reason": "a\0b\ud800", "score": 1})]
    assert ask_one(REQUEST, "a").content["reason"] == "a b?"


@pytest.mark.parametrize(
    ("key", "model", "cause"),
    [("sk-ant-wrong", REQUEST.model, "API key"), (KEY, "claude-unknown", "model claude-unknown")],
)
def test_a_wrong_key_or_model_costs_one_request_and_gives_one_message(claude, key, model, cause):
    set_claude(anthropic_api_key=key)
    batch = ask_many([replace(request, model=model) for request in many(30)], "a")
    assert cause in str(batch.stopped)
    assert (batch.replies, len(claude.calls), ledger.spent_this_month()) == ([None] * 30, 1, 0)


def test_the_hosts_own_key_is_never_used_for_a_tenant(claude, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    set_claude(anthropic_api_key="")
    assert ask_one(REQUEST, "a").error == NO_KEY
    assert claude.calls == []


def test_calls_run_concurrently(claude):
    claude.delay = 0.2
    assert all(ask_many(many(20), "a", seconds=60).replies)
    assert 1 < claude.most_at_once <= CONCURRENCY


def test_retry_after_is_waited_out(claude):
    claude.queue = [error(429, "rate_limit_error", retry_after=0.3)]
    assert ask_one(REQUEST, "a").content == GOOD
    assert claude.calls[1].at - claude.calls[0].at >= 0.3


def test_a_tight_rate_limit_slows_the_work_and_never_ends_it(claude):
    turns = itertools.cycle([True, *[False] * 15])
    claude.respond = lambda call: call.agree() if next(turns) else error(429, retry_after=0)
    batch = ask_many(many(6), "a", seconds=60)
    assert [reply.content for reply in batch.replies] == [GOOD] * 6


def test_a_long_retry_after_ends_the_slice_and_frees_the_worker(claude):
    claude.queue = [error(429, "rate_limit_error", retry_after=600)]
    batch = ask_many(many(5), "a")
    assert (batch.replies, batch.stopped, len(claude.calls)) == ([None] * 5, None, 1)
    assert 500 < (batch.resume_at - timezone.now()).total_seconds() <= 600


@pytest.mark.parametrize("fault", [error(529, "overloaded_error"), None, Response(200, "<html>")])
def test_a_passing_fault_is_retried(claude, fault):
    claude.queue = [fault]
    assert ask_one(REQUEST, "a").content == GOOD


def test_one_request_that_always_fails_does_not_stop_the_others(claude):
    claude.respond = lambda call: error(500) if call.user == "Answer 3" else call.agree()
    batch = ask_many(many(6), "a", seconds=60)
    assert [bool(reply.error) for reply in batch.replies] == [False, False, False, True, False, False]
    assert batch.stopped is None


def test_an_outage_stops_the_work_after_a_few_calls(claude):
    claude.respond = lambda call: error(503)
    assert "unavailable" in str(ask_many(many(100), "a", seconds=60).stopped)
    assert len(claude.calls) < 10


def test_a_call_that_died_with_its_worker_stays_charged_and_is_made_again(claude):
    dead = ledger.reserve("a", REQUEST, REQUEST.max_tokens)
    assert ask_many([REQUEST], "a").replies[0].content == GOOD
    assert ledger.spent_this_month() == ledger.usage_of("a").cost == dead.cost + Decimal("0.0007")


def test_a_reply_that_someone_else_is_buying_is_waited_for(claude):
    ledger.reserve("someone else", REQUEST, REQUEST.max_tokens)
    batch = ask_many([REQUEST, *many(1)], "a", seconds=1.5)
    assert (batch.replies[0], batch.replies[1].content, len(claude.calls)) == (None, GOOD, 1)


def test_stored_replies_are_served_when_the_budget_is_used_up(claude):
    ask_one(REQUEST, "a")
    set_claude(eval_monthly_budget=0)
    batch = ask_many([REQUEST, *many(1)], "b")
    assert (batch.replies[0].content, batch.replies[1], batch.stopped) == (GOOD, None, OVER_BUDGET)


def test_another_tenant_buys_its_own_reply(claude, other_tenant):
    ask_one(REQUEST, "a")
    with tenant_context(other_tenant):
        set_claude(anthropic_api_key=KEY)
        ask_one(REQUEST, "a")
    assert len(claude.calls) == 2


def test_erasure_drops_what_derives_from_a_text(claude):
    ask_many([REQUEST, replace(REQUEST, user="Other", sources=("c",))], "a")
    assert forget_replies(["b"]) == 1
    assert StoredReply.objects.get().sources == ["c"]


def test_the_budget_holds_under_parallel_workers(claude_server, tenant):
    """Workers have their own connections and really commit, so this test tidies up after itself."""
    claude_server.respond = lambda call: message(GOOD, usage={"input_tokens": 100, "output_tokens": 4000})

    def on_own_connection(function, *args):
        try:
            with tenant_context(tenant):
                return function(*args)
        finally:
            connection.close()

    def work(name):
        return ask_many(many(20, name), name, seconds=60).stopped

    def tidy_up():
        for model in (Call, Month, StoredReply, TenantSettings):
            model.objects.all().delete()

    with ThreadPoolExecutor(4) as pool:

        def run(function, *args):
            return pool.submit(on_own_connection, function, *args)

        try:
            run(lambda: set_claude(anthropic_api_key=KEY, eval_monthly_budget=1)).result()
            workers = [run(work, name) for name in "abcd"]
            assert OVER_BUDGET in [worker.result() for worker in workers]
            spent = run(ledger.spent_this_month).result()
        finally:
            run(tidy_up).result()
    assert spent == len(claude_server.calls) * Decimal("0.0402")
    assert Decimal("0.95") < spent <= 1
