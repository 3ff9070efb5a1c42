"""Runs an embedded server for as long as any command uses it.

Each user holds a shared lock on one file. A background process, the keeper, restarts the server
if it dies, and stops it when that lock is free, so even a killed user leaves nothing behind.
"""

import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from config.embedded.locks import Daemon, exclusively, opened, try_lock
from config.embedded.servers import SERVERS, Server
from config.home import StartupError, create

STARTUP_SECONDS = 300  # recovery after a crash replays the write-ahead log


class Keeper:
    """One server's keeper, as the server's users see it."""

    def __init__(self, home: Path, name: str, *, durable: bool = True) -> None:
        self.home = home
        self.server = SERVERS[name](home)
        self.durable = durable
        self.daemon = Daemon(home, f"{name}-keeper")
        self.users = home / f"{name}-users.lock"
        self.process: subprocess.Popen[bytes] | None = None

    @contextmanager
    def in_use(self) -> Iterator[Server]:
        create(self.home)
        user = os.getpid()
        with opened(self.users) as users:
            fcntl.flock(users, fcntl.LOCK_SH)  # waits while the last user is stopping the server
            try:
                self._start()
                yield self.server
            finally:
                if os.getpid() == user:  # a forked web process also ends through here
                    self._leave(users)

    def ensure(self) -> None:
        """Start the keeper unless it runs. It adopts a server that outlived the last one."""
        with exclusively(self.home / f"{self.server.name}-start.lock"):
            if self.daemon.is_running():
                return
            if self.process:
                self.process.wait()
            self.server.prepare(durable=self.durable)
            mode = "durable" if self.durable else "fast"
            self.process = self.daemon.start(
                [sys.executable, "-P", "-m", __name__, self.home, self.server.name, mode],
                cwd="/",
                env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
            )

    def _start(self) -> None:
        deadline = time.monotonic() + STARTUP_SECONDS
        self.ensure()
        while not self.server.is_ready():
            ours_failed = self.process is not None and self.process.poll() is not None
            if ours_failed or time.monotonic() > deadline:
                said = self.server.daemon.last_words() or self.daemon.last_words()
                raise StartupError(f"The embedded {self.server.name} did not start:\n{said}")
            time.sleep(0.03)
            if self.process is None:
                self.ensure()  # the keeper that we found may have been on its way out

    def _leave(self, users: int) -> None:
        if try_lock(users):
            self.daemon.stop()
            self.server.daemon.stop()
        else:
            # Either others remain, or the keeper saw us go and is stopping: wait for that.
            fcntl.flock(users, fcntl.LOCK_SH)
        if self.process and not self.daemon.is_running():
            self.process.wait()

    def keep(self) -> None:
        """The keeper process's whole life."""
        leaving: list[int] = []
        for request in (signal.SIGINT, signal.SIGTERM):
            signal.signal(request, lambda number, _frame: leaving.append(number))
        child, has_served = None, False
        # Never closed: a new user has to wait until this process has gone.
        users = os.open(self.users, os.O_RDWR)
        while not leaving and not try_lock(users):
            ended = child is not None and child.poll() is not None
            if ended and not has_served:
                return  # it cannot start at all, which the waiting user reports
            if self.server.daemon.is_running():
                has_served = has_served or self.server.is_ready()
            else:
                child = self.server.start(durable=self.durable)
            time.sleep(1 if ended else 0.1)
        self.server.daemon.stop()
        if child:
            child.wait()


def main(arguments: Sequence[str]) -> None:
    home, name, mode = arguments
    Keeper(Path(home), name, durable=mode == "durable").keep()


if __name__ == "__main__":
    main(sys.argv[1:])
