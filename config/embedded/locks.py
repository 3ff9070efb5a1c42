"""Who is alive, told by file locks.

The kernel frees a lock when its last holder dies, however it dies. A process id alone proves
nothing: it may belong to a zombie, or to a stranger after a reboot.
"""

import fcntl
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def exclusively(path: Path) -> Iterator[None]:
    with opened(path) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def try_lock(descriptor: int, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class Daemon:
    """A background process that, with its children, holds a lock file naming its id."""

    def __init__(self, home: Path, name: str) -> None:
        self.name = name
        self.lock = home / f"{name}.lock"
        self.log = home / f"{name}.log"

    def is_running(self) -> bool:
        with opened(self.lock) as descriptor:
            return not try_lock(descriptor, fcntl.LOCK_SH)

    def pid(self) -> int:
        return int(self.lock.read_text())

    def start(self, command: Sequence[str | Path], **options: Any) -> subprocess.Popen[bytes]:
        if self.log.exists():
            self.log.replace(self.log.with_suffix(".log.1"))
        with opened(self.lock) as descriptor, self.log.open("ab") as log:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            return subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[descriptor],
                # Ctrl-C in one terminal must not reach a server that another command uses.
                start_new_session=True,
                # The child writes its own id, so the file is right even if we die just now.
                preexec_fn=lambda: os.pwrite(descriptor, b"%-20d" % os.getpid(), 0),
                **options,
            )

    def stop(self, patience: int = 60) -> None:
        # Asked each second, since a process that is still starting may ignore the request.
        for request in [signal.SIGINT] * patience + [signal.SIGKILL] * 5:
            if not self.is_running():
                return
            with suppress(ProcessLookupError):
                os.kill(self.pid(), request)
            deadline = time.monotonic() + 1
            while self.is_running() and time.monotonic() < deadline:
                time.sleep(0.01)

    def last_words(self) -> str:
        lines = self.log.read_text(errors="replace").splitlines() if self.log.exists() else []
        return "\n".join(lines[-15:])
