import os
import socket
import subprocess
import sys

import pytest
from django.conf import settings

from tests.service import free_port, wait_for


@pytest.fixture
def hayhooks(grant, tmp_path):
    port = free_port()
    grant(port)
    variables = {
        "HAYHOOKS_PIPELINES_DIR": str(settings.BASE_DIR / "docs/examples/hayhooks"),
        "HAYHOOKS_MONITORING_ENABLED": "false",
        "HAYSTACK_TELEMETRY_ENABLED": "False",
    }
    command = [sys.executable, "-m", "uvicorn", "--factory", "hayhooks:create_app", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | variables) as server:

        def listens():
            assert server.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_for(listens)
            yield f"http://127.0.0.1:{port}/handbook/run"
        finally:
            server.terminate()


def test_the_preset_reads_a_real_hayhooks_server(hayhooks, product, make_question, api, work):
    make_question(
        product, "How many days of leave?", {"document": "leave.pdf", "quote": "thirty days of leave"}
    )
    make_question(product, "Where do visitors park?", {"document": "parking.pdf", "page": 1})
    pipeline = {"slug": "bot", "kind": "http", "preset": "hayhooks", "url": hayhooks}
    assert api.post("/api/v1/products/handbook/pipelines", json=pipeline).status_code == 201
    trials = api.post("/api/v1/products/handbook/pipelines/bot/test", json={}).json()["results"]
    assert [trial["rank"] for trial in trials] == [1, 1]
    run_id = api.post("/admin/evaluation/run", json={"pipeline": "bot"}).json()["run_id"]
    work()
    assert api.get(f"/admin/evaluation/status/{run_id}").json()["metrics"]["mrr"] == 1
