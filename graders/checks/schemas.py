"""Answers that must be JSON of a given shape."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import regex
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.exceptions import UnknownType, best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from graders.checks.patterns import Deadline, compile_pattern
from graders.checks.wording import TOO_SLOW
from graders.samples import Outcome, Sample, Verdict
from tenants.messages import Message, message

_FENCED = regex.compile(r"```(?:json)?(.*)```", regex.DOTALL | regex.IGNORECASE)
Keyword = Callable[..., Iterator[ValidationError] | None]


def _objects(schema: Any) -> Iterator[dict[str, Any]]:
    if isinstance(schema, dict):
        yield schema
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from _objects(part)


def _draft(schema: dict[str, Any]) -> Any:
    return validators.validator_for(schema, default=Draft202012Validator)


def schema_problem(schema: dict[str, Any]) -> Message | None:
    """Why this schema cannot be used, if so."""
    try:
        for part in _objects(schema):
            for reference in (part.get(name) for name in ("$ref", "$dynamicRef", "$recursiveRef")):
                if isinstance(reference, str) and not reference.startswith("#"):
                    return message("References must stay inside the schema, and so begin with #.")
            # The library matches these with no limit on time.
            if "patternProperties" in part:
                return message("patternProperties is not supported. Use propertyNames with a pattern.")
            if isinstance(part.get("pattern"), str):
                compile_pattern(part["pattern"])
        if not isinstance(schema.get("$schema", ""), str):
            raise SchemaError("$schema")
        _draft(schema).check_schema(schema, format_checker=None)
    except SchemaError as error:
        return message("This is not a valid JSON Schema: %(problem)s", problem=error.message[:200])
    except (ValueError, RecursionError):
        return message("The schema has a pattern that is invalid or too large, or it is nested too deeply.")
    return None


def _validator(schema: dict[str, Any], deadline: Deadline) -> Any:
    """A validator that fetches nothing, and looks at the clock at every keyword."""

    def pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
        if isinstance(instance, str) and not deadline.search(compile_pattern(pattern), instance):
            yield ValidationError(f"does not match {pattern!r}")

    def unique(validator: Any, wanted: bool, instance: Any, schema: Any) -> Iterator[ValidationError]:
        # The library compares every object with every other.
        items = instance if wanted and isinstance(instance, list) else []
        if len({json.dumps(item, sort_keys=True) for item in items}) < len(items):
            yield ValidationError("has non-unique elements")

    def timed(keyword: Keyword) -> Keyword:
        return lambda *arguments: keyword(*arguments) if deadline.left() else None

    draft = _draft(schema)
    keywords = draft.VALIDATORS | {"pattern": pattern, "uniqueItems": unique}
    # At a "$schema" the library would change back to its own validator.
    plain = json.loads(json.dumps(schema))
    for part in _objects(plain):
        if isinstance(part.get("$schema"), str):
            del part["$schema"]
    bounded = validators.extend(draft, {name: timed(keyword) for name, keyword in keywords.items()})
    return bounded(plain, registry=Registry())


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)


def check_json_schema(sample: Sample, *, schema: dict[str, Any]) -> Verdict:
    fenced = _FENCED.fullmatch(sample.answer.strip())
    try:
        answer = json.loads(fenced[1] if fenced else sample.answer, parse_constant=_not_json)
    except (ValueError, RecursionError):
        return Verdict(Outcome.FAIL, message("The answer is not JSON."))
    try:
        error = best_match(_validator(schema, Deadline()).iter_errors(answer))
    except TimeoutError:
        return Verdict(Outcome.ERROR, TOO_SLOW)
    except OverflowError:
        return Verdict(Outcome.FAIL, message("The answer holds a number that is too large."))
    # A reference may also point at a part of the schema that is no schema itself.
    except (Unresolvable, RecursionError, UnknownType, AttributeError, TypeError, ValueError):
        return Verdict(Outcome.ERROR, message("A reference in the schema leads nowhere, or in a circle."))
    if error is None:
        return Verdict(Outcome.PASS, message("The answer fits the schema."))
    # The library's own sentence quotes the answer, which may hold personal data and anything else.
    rule = json.dumps({error.validator: error.validator_value}, ensure_ascii=False)[1:-1]
    path = json.dumps(error.json_path)[1:-1]
    reason = message("At %(path)s the answer breaks the rule %(rule)s.", path=path[:200], rule=rule[:200])
    return Verdict(Outcome.FAIL, reason)
