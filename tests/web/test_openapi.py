"""The schema is complete, and no request that Schemathesis derives from it gets a 500."""

import json
import logging
import os
from itertools import pairwise
from urllib.parse import quote, urlencode

import pytest
import requests
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from rest_framework.renderers import JSONRenderer
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.fixtures.comparison import newest_run

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 2))
SENT = requests.Request("GET", "http://acme.localhost/").prepare()
UNSTORABLE = {
    "NUL": r'{"name": "a\u0000b"}',
    "lone surrogate": r'{"name": "\ud800"}',
    "deep nesting": '{"name": ' + "[" * 100_000 + "]" * 100_000 + "}",
    "huge integer": '{"name": ' + "9" * 5000 + "}",
    "huge float": '{"name": 1e999}',
}


@pytest.fixture(scope="module")
def schema():
    GENERATOR_STATS.reset()
    return json.loads(JSONRenderer().render(SchemaGenerator().get_schema(public=True)))


@pytest.fixture
def operations(schema, catalogue, monkeypatch):
    """Each operation, with values for its path that name something where the tenant has it."""
    # Generated addresses lead nowhere: no host resolves.
    monkeypatch.setattr("tenants.outbound.resolve", lambda host: [])
    known = {"product": catalogue.slug, "run_id": newest_run(catalogue).pk, "slug": "default"}
    by_collection = {"questions": "q00", "documents": "katalog-0.md", "graders": "personal-data"}

    def values(path):
        parts = path.split("/")
        named = [(before, part[1:-1]) for before, part in pairwise(parts) if part.startswith("{")]
        return known | {name: by_collection[before] for before, name in named if before in by_collection}

    logging.disable(logging.WARNING)
    found = [result.ok() for result in schemathesis.openapi.from_dict(schema).get_all_operations()]
    yield [(operation, values(operation.path)) for operation in found]
    logging.disable(logging.NOTSET)


def send(api, method, path, body="", content_type="application/json"):
    with transaction.atomic():
        reply = (
            api.post(path, body) if content_type is None else api.generic(method, path, body, content_type)
        )
        transaction.set_rollback(True)
    return reply


def json_requests(schema, operations):
    for operation, known in operations:
        body = schema["paths"][operation.path][operation.method].get("requestBody", {})
        if "application/json" in body.get("content", {}):
            names = [part[1:-1] for part in operation.path.split("/") if part.startswith("{")]
            path = operation.path.format_map({name: known.get(name, 1) for name in names})
            yield operation.method.upper(), path


def send_case(api, case, known):
    parts = {
        name: quote(str(known.get(name, value)), safe="") for name, value in case.path_parameters.items()
    }
    path = f"{case.path.format_map(parts)}?{urlencode(case.query or {}, doseq=True, errors='replace')}"
    if case.media_type == "multipart/form-data":
        fields = case.body if isinstance(case.body, dict) else {}
        form = {
            name: SimpleUploadedFile("a.jsonl", repr(value).encode()) if name == "file" else str(value)
            for name, value in fields.items()
            if name.isidentifier()
        }
        return send(api, "POST", path, form, None)
    body = json.dumps(case.body, default=repr) if case.media_type else ""
    return send(api, case.method.upper(), path, body)


def test_the_schema_is_valid_and_needed_no_guessing(schema):
    validate_schema(schema)
    assert not GENERATOR_STATS


@pytest.mark.parametrize("mode", [GenerationMode.POSITIVE, GenerationMode.NEGATIVE])
def test_generated_requests_get_a_documented_reply(operations, api, mode):
    faults = []
    for operation, known in operations:

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode))
        def attempt(case):
            reply = send_case(api, case, known)  # noqa: B023
            assert reply.status_code < 500, reply.text
            if reply.status_code >= 400:
                assert reply.json()["detail"]
            elif reply.get("Content-Type") == "application/json":
                seen = schemathesis.Response(
                    reply.status_code,
                    {"content-type": ["application/json"]},
                    reply.getvalue(),
                    SENT,
                    0,
                    False,
                )
                case.validate_response(seen, checks=[response_schema_conformance])

        try:
            attempt()
        except BaseException as error:
            if "Skip" not in type(error).__name__ and "Unsatisfiable" not in type(error).__name__:
                faults.append(f"{operation.label}: {error!r:.600} {getattr(error, 'exceptions', '')!s:.900}")
    assert not faults, "\n\n".join(faults)


def test_json_that_cannot_be_stored_gets_a_400_everywhere(schema, operations, api):
    statuses = {}
    for method, path in json_requests(schema, operations):
        for kind, text in UNSTORABLE.items():
            statuses[method, path, kind] = send(api, method, path, text).status_code
    # Some routes look up their object, which does not exist here, before they read the body.
    assert {key: status for key, status in statuses.items() if status not in (400, 404)} == {}
    assert list(statuses.values()).count(400) > 100


def test_a_misspelt_field_is_refused_everywhere_and_a_reply_may_be_sent_back(schema, operations, api):
    misspelt, echoed = {}, {}
    for method, path in json_requests(schema, operations):
        misspelt[method, path] = send(api, method, path, '{"mispelt": true}')
        if method != "POST" and (read := api.get(path)).status_code == 200:
            echoed[method, path] = send(api, method, path, read.content)
    accepted = [key for key, reply in misspelt.items() if reply.status_code not in (400, 404, 409)]
    # Refusing an outside system's report would leave its change unevaluated.
    assert accepted == [("POST", "/api/v1/products/handbook/changes")]
    assert sum("mispelt" in reply.text for reply in misspelt.values()) > 20
    # The live pipeline cannot be changed.
    assert {key: reply.text for key, reply in echoed.items() if reply.status_code not in (200, 409)} == {}
    assert len(echoed) >= 6
