"""Progress on standard error, in whole lines so that it reads well in a build log."""

import sys
import time

SECONDS_BETWEEN_LINES = 2.0


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Progress:
    def __init__(self) -> None:
        self._last = ("", 0, 0)
        self._shown_at = 0.0

    def show(self, stage: str, done: int, total: int) -> None:
        state = (stage, done, total)
        due = time.monotonic() - self._shown_at >= SECONDS_BETWEEN_LINES
        if state != self._last and (due or done == total or stage != self._last[0]):
            say(f"{stage}: {done}/{total}")
            self._last, self._shown_at = state, time.monotonic()
