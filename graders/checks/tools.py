"""The tool calls that an answer should have made."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from graders.checks.wording import listed
from graders.samples import Outcome, Sample, Verdict
from tenants.messages import message

Call = tuple[str, Any]


def _call(call: dict[str, Any]) -> Call:
    """Reads our shape, Anthropic's, OpenAI's and Haystack's."""
    inner = call["function"] if isinstance(call.get("function"), dict) else call
    arguments: Any = next((inner[name] for name in ("arguments", "input", "args") if name in inner), {})
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    return str(inner.get("name") or inner.get("tool_name") or ""), arguments or {}


def _includes(actual: Any, expected: Any) -> bool:
    """Equal, except that an object may have further keys."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(
            key in actual and _includes(actual[key], value) for key, value in expected.items()
        )
    if isinstance(expected, list):
        same_length = isinstance(actual, list) and len(actual) == len(expected)
        return same_length and all(map(_includes, actual, expected))
    return bool(actual == expected) and isinstance(actual, bool) == isinstance(expected, bool)


def _in_order(fits: list[list[int]]) -> dict[int, int]:
    paired: dict[int, int] = {}
    for wanted, calls in enumerate(fits):
        if later := [call for call in calls if call > max(paired, default=-1)]:
            paired[later[0]] = wanted
    return paired


def _in_any_order(fits: list[list[int]]) -> dict[int, int]:
    """A largest matching, so that a loose expectation never takes the call that a strict one needs."""
    paired: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        for call in fits[wanted]:
            if call not in tried:
                tried.add(call)
                if call not in paired or place(paired[call], tried):
                    paired[call] = wanted
                    return True
        return False

    for wanted in range(len(fits)):
        place(wanted, set())
    return paired


def check_tool_calls(
    sample: Sample, *, expected: Sequence[dict[str, Any]], in_order: bool, no_others: bool
) -> Verdict:
    made, wanted = [_call(call) for call in sample.tool_calls], [_call(call) for call in expected]
    fits = [
        [index for index, call in enumerate(made) if call[0] == name and _includes(call[1], arguments)]
        for name, arguments in wanted
    ]
    paired = _in_order(fits) if in_order else _in_any_order(fits)
    missing = [
        f"{name}({json.dumps(arguments, ensure_ascii=False)[1:-1]})"
        for index, (name, arguments) in enumerate(wanted)
        if index not in paired.values()
    ]
    if missing:
        return Verdict(Outcome.FAIL, message("Expected and not called so: %(calls)s", calls=listed(missing)))
    if no_others and (others := [name for index, (name, _) in enumerate(made) if index not in paired]):
        return Verdict(Outcome.FAIL, message("Called and not expected: %(calls)s", calls=listed(others)))
    return Verdict(Outcome.PASS, message("The tool calls are as expected."))
