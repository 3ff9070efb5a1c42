"""The long-running processes. `serve` starts all of them; a deployment starts each by itself."""

import logging
import os
import resource
import shutil
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from config.home import StartupError
from config.runtime import is_production

LOCAL = ("127.", "localhost:", "[::1]:", "unix:")
QUEUES = ("live", "bulk", "interactive", "io")
WARM_UP_SECONDS = 600
OPEN_FILES = 4096  # one upload may hold a thousand files


@contextmanager
def pooled_metrics() -> Iterator[None]:
    """Let the web processes add up their request counters. Enter this before Django loads."""
    owner = os.getpid()
    folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="avs-eval-metrics-")
    try:
        yield
    finally:
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)


def run_web(bind: str, *, processes: int, threads: int) -> None:
    from gunicorn.app.wsgiapp import WSGIApplication

    if not is_production() and not bind.startswith(LOCAL):
        raise StartupError(
            f"On {bind}, passwords would cross the network unencrypted. "
            "Put a TLS proxy in front, and set AVS_SCHEME=https."
        )
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < allowed < OPEN_FILES:
        wanted = OPEN_FILES if ceiling == resource.RLIM_INFINITY else min(OPEN_FILES, ceiling)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))

    class Web(WSGIApplication):
        def load_config(self) -> None:
            self.app_uri = "config.wsgi:application"
            options = {
                "bind": bind,
                "workers": processes,
                "worker_class": "gthread",
                "threads": threads,
                # A connection opened before the fork would answer one tenant with another's rows.
                "preload_app": False,
                "timeout": 120,
                "graceful_timeout": 20,
                "limit_request_line": 8190,
                "worker_tmp_dir": "/dev/shm" if Path("/dev/shm").is_dir() else None,
                "control_socket_disable": True,
                "loglevel": "warning",
                "on_starting": _share_our_log,
            }
            for name, value in options.items():
                self.cfg.set(name, value)

    Web().run()


def _share_our_log(_server: object) -> None:
    logger = logging.getLogger("gunicorn.error")
    logger.handlers.clear()
    logger.propagate = True


def run_worker(queues: Sequence[str], *, processes: int, memory_mb: int) -> None:
    from celery.signals import worker_process_init

    from config.celery import app

    app.conf.worker_concurrency = processes  # `tenants.jobs` gives each tenant a share of these
    if set(queues) != {"io"} and os.environ.get("AVS_WARM_UP") != "0":
        # After the fork, because PyTorch's threads do not survive one.
        worker_process_init.connect(_warm_up)
        app.conf.worker_proc_alive_timeout = WARM_UP_SECONDS
    _run_celery(
        "worker",
        f"--queues={','.join(queues)}",
        f"--concurrency={processes}",
        f"--hostname={'+'.join(queues)}-{os.getpid()}@%h",
        # A process that has grown past this is replaced between two jobs.
        f"--max-memory-per-child={memory_mb * 1024}",
        # Workers need not know of each other: who holds a job is written in PostgreSQL.
        "--without-gossip",
        "--without-mingle",
        "--without-heartbeat",
    )


def _warm_up(**_signal: object) -> None:
    from pipelines.builtin.loading import warm_up

    warm_up()


def run_scheduler() -> None:
    # The schedule is fixed in code, so there is no state file for a crash to corrupt.
    _run_celery("beat", "--scheduler=celery.beat:Scheduler")


def _run_celery(*arguments: str) -> None:
    from config.celery import app

    # Whoever starts `serve` as root has chosen so. The container image runs as another user.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    sys.exit(app.start(["--quiet", *arguments]))


def die_with_supervisor() -> None:
    """End this process and its children when the supervisor's end of standard input closes."""
    lifeline = os.dup(sys.stdin.fileno())

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
