"""Users' regular expressions, bounded in size and in time."""

import math
import time

import regex

SECONDS = 0.5
_LONGEST_EXPANSION = 10_000


def compile_pattern(pattern: str, flags: int = 0) -> regex.Pattern[str]:
    """Raises ValueError. Repeats are unrolled when compiled, and nested ones multiply."""
    counts = regex.findall(r"([)}]?)[?+]?\{0*([0-9]+)", regex.sub(r"\s", "", pattern))
    nested = math.prod(int(count) or 1 for group, count in counts if group)
    single = max((int(count) or 1 for group, count in counts if not group), default=1)
    # A comment could stand between a group and its count.
    commented = "(?#" in pattern or ("#" in pattern and regex.search(r"\(\?\w*x", pattern))
    if nested * single > _LONGEST_EXPANSION or commented:
        raise ValueError(pattern)
    try:
        return regex.compile(pattern, flags)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        raise ValueError(pattern) from error


class Deadline:
    """The time that one check may spend on one answer. Past it, TimeoutError is raised."""

    def __init__(self) -> None:
        self._end = time.thread_time() + SECONDS

    def left(self) -> float:
        left = self._end - time.thread_time()
        if left <= 0:
            raise TimeoutError
        return left

    def search(self, pattern: regex.Pattern[str], text: str) -> regex.Match[str] | None:
        return pattern.search(text, timeout=self.left())
