import io
import json
import logging
from uuid import uuid4

import pytest
from pythonjsonlogger.json import JsonFormatter

from config.logs import ContextFilter


@pytest.fixture
def lines(caplog):
    caplog.set_level(logging.INFO, "avs.activity")
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(JsonFormatter())
    handler.addFilter(ContextFilter())
    logging.root.handlers.insert(0, handler)
    yield lambda: [json.loads(line) for line in handler.stream.getvalue().splitlines()]
    logging.root.removeHandler(handler)


def test_a_request_is_logged_with_its_tenant_and_run(api, lines):
    run_id = str(uuid4())
    api.get(f"/admin/evaluation/status/{run_id}")

    [line] = lines()
    assert line | {"tenant": "acme", "run_id": run_id, "status": 404, "method": "GET"} == line


def test_a_failing_request_logs_neither_its_path_nor_its_query(api, lines, monkeypatch):
    monkeypatch.setattr("web.api.base.ApiView.dispatch", lambda *args, **kwargs: 1 / 0)
    api.raise_request_exception = False
    api.get("/api/v1/products/" + "hidden-path", {"token": "hidden-query"})

    assert [line["tenant"] for line in lines()] == ["acme", "acme"]
    assert "ZeroDivisionError" in str(lines())
    assert "hidden" not in str(lines())
