"""`avs-eval serve`: the whole service on one machine, listening on loopback."""

import http.client
import io
import os
import signal
import socket
import time
from collections.abc import Sequence
from contextlib import closing, suppress

from django.core.management import call_command
from django.db import connections

from config import home
from config.embedded.keeper import Keeper
from config.runtime import environment, is_production
from config.startup import load_django, prepare_database, refuse_unsafe_settings
from config.supervisor import Supervisor

LOOPBACK = "127.0.0.1"
WORKERS = (
    ("worker", "--queues=live,bulk"),
    # Its own worker, so that a person's search never waits behind a run.
    ("worker", "--queues=interactive"),
    ("worker", "--queues=io", "--processes=5"),
)


def serve(*, port: int, demo: bool) -> None:
    _require_free(port)
    if not is_production():
        os.environ.setdefault("AVS_PORT", str(port))
    if demo:
        os.environ["AVS_DEMO"] = "1"
    # SIGHUP is left as it is, so that `nohup` works. Dying of it stops everything too.
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, signal.default_int_handler)
    with suppress(KeyboardInterrupt), environment() as keepers, Supervisor() as supervisor:
        load_django()
        refuse_unsafe_settings()
        prepare_database(migrate=True)
        home.remember(home.home_folder(), "port", str(port))
        greeting = io.StringIO()
        if demo:
            call_command("load_demo", stdout=greeting)
        else:
            print("Add a customer: avs-eval add_tenant SLUG --admin EMAIL", file=greeting)
        connections.close_all()
        for worker in WORKERS:
            supervisor.start(*worker)
        supervisor.start("scheduler")
        supervisor.start("web", f"--bind={LOOPBACK}:{port}")
        while not _answers(port):
            _tend(supervisor, keepers)
        print(
            f"\navs-eval is running on {LOOPBACK}:{port}.\n{greeting.getvalue()}Press Ctrl-C to stop.",
            flush=True,
        )
        while True:
            _tend(supervisor, keepers)


def _tend(supervisor: Supervisor, keepers: Sequence[Keeper]) -> None:
    time.sleep(0.2)
    supervisor.revive()
    for keeper in keepers:
        keeper.ensure()


def _require_free(port: int) -> None:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except (OSError, OverflowError) as error:
            raise home.StartupError(
                f"Cannot listen on port {port}: {error}. Choose another with --port."
            ) from error


def _answers(port: int) -> bool:
    with (
        suppress(OSError, http.client.HTTPException),
        closing(http.client.HTTPConnection(LOOPBACK, port, timeout=5)) as web,
    ):
        web.request("GET", "/healthz")
        return web.getresponse().status == http.HTTPStatus.OK
    return False
