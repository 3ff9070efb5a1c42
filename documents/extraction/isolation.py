"""Runs parsers in a child process, so that a file which crashes or hangs one fails alone."""

import logging
import os
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any, Self

from documents import limits
from documents.extraction.extracted import UnreadableError

logger = logging.getLogger(__name__)


class Child:
    """Starts with the first call, and again after a crash."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def call(self, parser: str, *arguments: object) -> Any:
        """`parser` is "module:function", so that only the child loads it. Raises only `UnreadableError`."""
        self._running = self._running or _start()
        pipe = self._running[1]
        try:
            pipe.send((parser, arguments))
            if not pipe.poll(limits.MAX_READ_SECONDS):
                self._stop()
                raise UnreadableError("too_slow", {"limit": limits.MAX_READ_SECONDS})
            reply = pipe.recv()
        except (EOFError, OSError):
            self._stop()
            raise UnreadableError("crashed") from None
        if isinstance(reply, UnreadableError):
            raise reply
        return reply

    def _stop(self) -> None:
        if self._running:
            process, pipe = self._running
            process.kill()
            process.wait()
            pipe.close()
            self._running = None


def _start() -> tuple[subprocess.Popen[bytes], Connection]:
    # Celery's processes may not use multiprocessing.Process. The child's environment has no secret.
    environment = {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            env=environment | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        )
    return process, ours


def _serve(pipe: Connection) -> None:
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (limits.MAX_READ_MEMORY, limits.MAX_READ_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A dump would put the customer's file on the disk.
    sys.setrecursionlimit(10_000)  # Pages with unclosed tags nest deeply.
    with suppress(EOFError):
        while True:
            parser, arguments = pipe.recv()
            signal.alarm(2 * limits.MAX_READ_SECONDS)  # Ends a hang even if the parent is gone.
            pipe.send(_attempt(parser, arguments))
            signal.alarm(0)


def _attempt(parser: str, arguments: tuple[object, ...]) -> object:
    parse = resolve_name(parser)
    try:
        return parse(*arguments)
    except UnreadableError as error:
        return error
    except MemoryError:
        return UnreadableError("crashed")
    except Exception as error:  # The parsers raise whatever a broken file happens to trip.
        logger.warning("%s failed with %s", parser, type(error).__name__)
        return UnreadableError("damaged")


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
