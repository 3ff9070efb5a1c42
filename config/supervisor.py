"""Keeps a set of child processes running, and leaves none behind."""

import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import TracebackType

logger = logging.getLogger(__name__)

GRACE_SECONDS = 5  # jobs survive being killed, so nobody should wait long for one
LONGEST_PAUSE = 30


class Child:
    """An `avs-eval` command in a process group of its own."""

    def __init__(self, *arguments: str) -> None:
        self.arguments = arguments
        self.pause = 0.0
        self.restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "config", *self.arguments, "--supervised"],
            stdin=subprocess.PIPE,  # closes when we die, however we die
            start_new_session=True,
            env=os.environ | {"PYTHONPATH": _import_path()},
        )

    def revive(self) -> None:
        """Start the child again if it has ended, ever more slowly while it keeps failing."""
        now = time.monotonic()
        if self.restart_at is None and self.process.poll() is not None:
            logger.warning(
                "`%s` ended with status %d and will be restarted",
                " ".join(self.arguments),
                self.process.returncode,
            )
            self.kill()
            if now - self.started_at > LONGEST_PAUSE or self.process.returncode < 0:
                self.pause = 0
            self.restart_at = now + self.pause
            self.pause = min(self.pause * 2 + 1, LONGEST_PAUSE)
        if self.restart_at is not None and now >= self.restart_at:
            self.restart_at = None
            self._start()

    def kill(self) -> None:
        if self.process.stdin and not self.process.stdin.closed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.stdin.close()
            self.process.wait()


class Supervisor:
    def __init__(self) -> None:
        self.children: list[Child] = []

    def __enter__(self) -> "Supervisor":
        return self

    def start(self, *arguments: str) -> None:
        self.children.append(Child(*arguments))

    def revive(self) -> None:
        for child in self.children:
            child.revive()

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            for child in self.children:
                child.process.terminate()
            deadline = time.monotonic() + GRACE_SECONDS
            for child in self.children:
                with suppress(subprocess.TimeoutExpired):
                    child.process.wait(max(deadline - time.monotonic(), 0))
        finally:
            for child in self.children:
                child.kill()


def _import_path() -> str:
    """Let children import this copy of the code, and never a `config` in the current folder."""
    ours = str(Path(__file__).parents[1])
    return os.pathsep.join(filter(None, [ours, os.environ.get("PYTHONPATH")]))
