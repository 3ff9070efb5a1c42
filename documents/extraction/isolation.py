"""Reads files in a child process, so that one which crashes or hangs a parser fails alone."""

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
from typing import Self

from documents import limits
from documents.extraction.extracted import Extracted, UnreadableError
from documents.extraction.formats import Format, format_of
from documents.extraction.plain import read_plain

logger = logging.getLogger(__name__)

# By name, so that only the child loads a parser, and only when it needs it.
READERS = {
    Format.PDF: "documents.extraction.pdf:read_pdf",
    Format.WORD: "documents.extraction.word:read_word",
    Format.HTML: "documents.extraction.html:read_html",
}


class Reader:
    """Starts its child with the first file that needs one, and again after a crash."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def read(self, name: str, data: bytes) -> Extracted:
        kind = format_of(name)
        if not data:
            raise UnreadableError("empty")
        if kind is Format.PLAIN:
            return read_plain(data, self._language)
        reply = self._ask(READERS[kind], data)
        if isinstance(reply, UnreadableError):
            raise reply
        return reply

    def _ask(self, reader: str, data: bytes) -> Extracted | UnreadableError:
        self._child = self._child or _start()
        pipe = self._child[1]
        try:
            pipe.send((reader, data, self._language))
            if pipe.poll(limits.MAX_READ_SECONDS):
                reply: Extracted | UnreadableError = pipe.recv()
                return reply
            failure = UnreadableError("too_slow", {"limit": limits.MAX_READ_SECONDS})
        except (EOFError, OSError):
            failure = UnreadableError("crashed")
        self._stop()
        return failure

    def _stop(self) -> None:
        if self._child:
            process, pipe = self._child
            process.kill()
            process.wait()
            pipe.close()
            self._child = None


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
    sys.setrecursionlimit(10_000)  # Pages with unclosed tags nest deeply.
    with suppress(EOFError):
        while True:
            reader, data, language = pipe.recv()
            signal.alarm(2 * limits.MAX_READ_SECONDS)  # Ends a hang even if the parent is gone.
            pipe.send(_attempt(reader, data, language))
            signal.alarm(0)


def _attempt(reader: str, data: bytes, language: str) -> Extracted | UnreadableError:
    read = resolve_name(reader)
    try:
        extracted: Extracted = read(data, language)
    except UnreadableError as error:
        return error
    except MemoryError:
        return UnreadableError("crashed")
    except Exception as error:  # The parsers raise whatever a broken file happens to trip.
        logger.warning("%s failed with %s", reader, type(error).__name__)
        return UnreadableError("damaged")
    return extracted


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
