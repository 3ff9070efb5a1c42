"""Asking Claude many things at once, within the budget, and never twice.

Only the HTTP calls run on threads. All database work stays on the caller's thread, because a new thread
would read the public schema. Do not call this inside a transaction: each reply commits as it arrives.
"""

import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from settings_app.claude import ledger
from settings_app.claude.ledger import Denial
from settings_app.claude.models import Call
from settings_app.claude.requests import Reply, Request
from settings_app.claude.stored import store_reply, stored_replies
from settings_app.models import TenantSettings
from tenants.messages import Message, message

if TYPE_CHECKING:
    from settings_app.claude.transport import Attempt

State = Call.State
CONCURRENCY = 16
MORE_ROOM = 4
FIRST_PAUSE = 1.0
LONGEST_PAUSE = 60.0
LONGEST_RETRY_AFTER = 3600.0
POLL = 0.2
# How often one request may end in each way before that is its result.
ATTEMPTS = {State.CUT_OFF: 2, State.THROTTLED: math.inf, State.FAILED: 5, State.LOST: 3}
# After this many calls in a row without a reply, the fault is not with single requests.
HOPELESS_AFTER = 3 * CONCURRENCY
HOPELESS_AT_FIRST = 7
_REPLIED = (State.ANSWERED, State.CUT_OFF, State.UNUSABLE)
_PASSING = (State.THROTTLED, State.FAILED, State.LOST)

NO_KEY = message("There is no Anthropic API key. An admin can enter one in the settings.")
OVER_BUDGET = message("This month's budget does not cover another call. An admin can raise it.")


@dataclass(frozen=True)
class Batch:
    """`replies` has None for each request that is still to be asked, at once or at `resume_at`.

    `stopped` says why asking again is pointless: a wrong key or model, the budget, an outage.
    """

    replies: list[Reply | None]
    resume_at: datetime | None = None
    stopped: Message | None = None


def has_key() -> bool:
    return bool(TenantSettings.load().anthropic_api_key)


def ask_many(
    requests: Sequence[Request],
    account: str,
    *,
    seconds: float = 5,
    wanted: Callable[[], bool] = lambda: True,
) -> Batch:
    """Start calls for about `seconds`, or while `wanted()`, and wait for those started.

    `account` names the work, such as "run:ID". Costs and attempts add up under it, and only one
    worker at a time may use it.
    """
    unique = {request.digest: request for request in requests}
    asking = _Asking(account, wanted)
    asking.replies = {digest: Reply(content) for digest, content in stored_replies(unique).items()}
    asking.waiting.extend(request for digest, request in unique.items() if digest not in asking.replies)
    if asking.waiting:
        asking.run(seconds)
    pause = asking.paused_until - time.monotonic()
    return Batch(
        [asking.replies.get(request.digest) for request in requests],
        timezone.now() + timedelta(seconds=pause) if pause > 0 else None,
        asking.stopped,
    )


def ask_one(request: Request, purpose: str) -> Reply:
    """For someone who is waiting: a reply or an error, without long pauses."""
    batch = ask_many([request], f"{purpose}:{uuid4()}", seconds=10)
    busy = message("Claude is busy. Try again in a moment.")
    return batch.replies[0] or Reply(error=batch.stopped or busy)


class _Asking:
    def __init__(self, account: str, wanted: Callable[[], bool]) -> None:
        self.account, self.wanted = account, wanted
        self.replies: dict[str, Reply] = {}
        self.waiting: deque[Request] = deque()
        self.flying: dict[Future[Attempt], tuple[Request, Call]] = {}
        self.deadline = self.paused_until = 0.0
        self.stopped: Message | None = None
        self.attempts: dict[str, Counter[str]] = defaultdict(Counter)
        self.proven: set[str] = set()
        self.unanswered = 0
        self.width = CONCURRENCY

    def run(self, seconds: float) -> None:
        # The SDK takes a second to import, which most processes need not pay.
        from settings_app.claude.transport import connect, send

        key = TenantSettings.load().anthropic_api_key
        if not key:
            self.stopped = NO_KEY
            return
        self._recall()
        self.deadline = time.monotonic() + seconds
        with connect(key) as client, ThreadPoolExecutor(CONCURRENCY) as pool:
            start = partial(pool.submit, partial(send, client))
            while self._may_start() or self.flying:
                if self._may_start() and not self.wanted():
                    self.waiting.clear()
                self._start_calls(start)
                if self.flying:
                    for future in wait(self.flying, POLL, FIRST_COMPLETED).done:
                        self._finish(*self.flying.pop(future), future.result())
                elif self._may_start():
                    time.sleep(min(POLL, max(0, self.paused_until - time.monotonic())))

    def _recall(self) -> None:
        """Take up what earlier slices tried. Calls that they left open died with their worker."""
        calls = Call.objects.filter(account=self.account)
        calls.filter(state=State.OPEN).update(state=State.LOST)
        self.proven = set(calls.filter(state__in=_REPLIED).values_list("model", flat=True).distinct())
        recent = calls.exclude(state=State.LOST, error=None).order_by("-pk")[:HOPELESS_AFTER]
        for state in reversed(list(recent.values_list("state", flat=True))):
            self._adapt(State(state))
        for digest, state, error in calls.exclude(error=None).values_list("digest", "state", "error"):
            if error and not self._may_repeat(digest, State(state)):
                self.replies.setdefault(digest, Reply(error=Message.from_json(error)))
        self.waiting = deque(request for request in self.waiting if request.digest not in self.replies)

    def _adapt(self, state: State) -> None:
        """After a fault one call goes at a time, and each reply allows one more."""
        self.unanswered = 0 if state in _REPLIED else self.unanswered + 1
        self.width = 1 if state in _PASSING else min(self.width + 1, CONCURRENCY)

    def _may_repeat(self, digest: str, state: State) -> bool:
        """Count an attempt."""
        self.attempts[digest][state] += 1
        return self.attempts[digest][state] < ATTEMPTS.get(state, 1)

    def _may_start(self) -> bool:
        in_time = max(time.monotonic(), self.paused_until) < self.deadline
        return bool(self.waiting) and not self.stopped and in_time

    def _start_calls(self, start: Callable[[Request, int], "Future[Attempt]"]) -> None:
        for _ in range(len(self.waiting)):
            if len(self.flying) >= self.width or time.monotonic() < self.paused_until:
                return
            request = self.waiting[0]
            # A model's first call goes alone, so that a wrong key or model id costs one request.
            if (self.flying and request.model not in self.proven) or not self._may_start():
                return
            room = request.max_tokens * (MORE_ROOM if self.attempts[request.digest][State.CUT_OFF] else 1)
            call = ledger.reserve(self.account, request, room)
            if isinstance(call, Call):
                self.flying[start(request, room)] = self.waiting.popleft(), call
            elif call is Denial.OVER_BUDGET:
                self.stopped = OVER_BUDGET
            elif call is Denial.TAKEN and (stored := stored_replies([request.digest])):
                self.replies[self.waiting.popleft().digest] = Reply(stored[request.digest])
            else:
                self.waiting.rotate(-1)
                if not self.flying:
                    self._pause(POLL)
                return

    def _finish(self, request: Request, call: Call, attempt: "Attempt") -> None:
        with transaction.atomic():
            ledger.settle(call, attempt.state, attempt.tokens, attempt.error)
            if attempt.state == State.ANSWERED:
                store_reply(request, attempt.content)
        if attempt.state in _REPLIED:
            self.proven.add(request.model)
        self._adapt(attempt.state)
        again = self._may_repeat(request.digest, attempt.state)
        patient = request.model in self.proven or attempt.state == State.THROTTLED
        hopeless = self.unanswered >= (HOPELESS_AFTER if patient else HOPELESS_AT_FIRST)
        if attempt.fatal or hopeless or (attempt.retry_after or 0) > LONGEST_RETRY_AFTER:
            self.stopped = self.stopped or attempt.error
        elif again:
            self.waiting.appendleft(request)
        else:
            self.replies[request.digest] = Reply(attempt.content, attempt.error)
        if attempt.retry_after is not None:
            self._pause(attempt.retry_after)
        elif again and attempt.state in _PASSING:
            doublings = min(self.attempts[request.digest][attempt.state] - 1, 10)
            self._pause(min(FIRST_PAUSE * 2**doublings, LONGEST_PAUSE))

    def _pause(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, time.monotonic() + seconds)
