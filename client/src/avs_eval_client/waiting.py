"""Waiting for the tenant's run slot, and for a run to end."""

import time
from collections.abc import Iterator
from contextlib import suppress

from avs_eval_client.errors import ClientError, Refused
from avs_eval_client.progress import Progress, say
from avs_eval_client.service import Json, Service

ENDED = ("completed", "failed", "cancelled")
FIRST_PAUSE = 0.1
LONGEST_PAUSE = 2.0


def start_when_free(service: Service, request: Json, timeout: float) -> Json:
    waiting_for = None
    for _ in _attempts(timeout):
        try:
            return service.start(request)
        except Refused as refusal:
            if refusal.status != 409 or not refusal.active_run:
                raise
            if refusal.active_run != waiting_for:
                waiting_for = refusal.active_run
                say(f"waiting for run {waiting_for} to end")
    raise ClientError(f"Run {waiting_for} was still active after {timeout:g} seconds.")


def follow(service: Service, run_id: str, timeout: float) -> Json:
    """The run once it has ended. One that is given up is cancelled, to free the slot."""
    progress = Progress()
    try:
        for _ in _attempts(timeout):
            run = service.status(run_id)
            progress.show(run["status"], run["progress"]["done"], run["progress"]["total"])
            if run["status"] in ENDED:
                return run
    except KeyboardInterrupt:
        _give_up(service, run_id)
        raise
    _give_up(service, run_id)
    raise ClientError(f"Run {run_id} did not end within {timeout:g} seconds.")


def _give_up(service: Service, run_id: str) -> None:
    with suppress(ClientError):
        service.cancel(run_id)
        say(f"cancelled run {run_id}")


def _attempts(timeout: float) -> Iterator[None]:
    deadline = time.monotonic() + timeout
    pause = FIRST_PAUSE
    yield
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        pause = min(pause * 1.3, LONGEST_PAUSE)
        yield
