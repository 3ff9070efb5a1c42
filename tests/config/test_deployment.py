"""The commands of compose.yaml, as separate processes in production, on servers that are not theirs."""

import json
import shlex
import subprocess
from contextlib import ExitStack, suppress

import pytest
import requests
import yaml

from config.embedded.keeper import Keeper
from tests.service import AVS_EVAL, ROOT, Service, wait_for

COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text())
COMMANDS = {
    name: part["command"] for name, part in COMPOSE["services"].items() if part["image"] == "avs-eval"
}
THROUGH_PROXY = {"X-Forwarded-Proto": "https"}


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deployment")
    subprocess.run([ROOT / "deploy/new-env", "localhost", "dummymail://"], cwd=folder, check=True)
    variables = dict(line.split("=", 1) for line in shlex.split((folder / ".env").read_text()))
    with ExitStack() as stack:
        for name in ("postgres", "valkey"):
            server = stack.enter_context(Keeper(folder / "servers", name, durable=False).in_use())
            variables[server.variable] = server.url()
        service = Service(folder / "home", **COMPOSE["x-app"]["environment"] | variables)
        service.command(*COMMANDS["migrate"])
        log = stack.enter_context(service.log.open("w"))
        for name in COMMANDS.keys() - {"migrate"}:
            command = [part.replace("0.0.0.0:8000", f"127.0.0.1:{service.port}") for part in COMMANDS[name]]
            process = subprocess.Popen([*AVS_EVAL, *command], env=service.environment, stderr=log)
            stack.enter_context(process)
            stack.callback(process.terminate)

        def is_ready():
            with suppress(requests.ConnectionError):
                return service.request("GET", "/healthz").ok

        wait_for(is_ready)
        yield service


def test_an_upload_becomes_a_run_and_the_log_is_json(deployment):
    tenant = deployment.new_tenant()

    def call(method, path, **options):
        reply = tenant.api(method, path, headers=THROUGH_PROXY, **options)
        return reply.ok and reply.json()

    assert call("POST", "products", json={"slug": "shop", "name": "Shop", "language": "en"})
    assert call(
        "POST", "products/shop/pipelines", json={"slug": "words", "retriever": "bm25", "ranker": None}
    )
    assert call("POST", "products/shop/pipelines/words/promote", json={"force": True})
    assert call(
        "POST", "products/shop/questions", json={"question": "Refunds?", "evidence": [{"document": "a.txt"}]}
    )
    assert call("POST", "products/shop/documents", files={"file": ("a.txt", "Refunds take a week.")})

    run = wait_for(lambda: call("GET", "/admin/evaluation/latest"))
    assert run["metrics"]["recall_at_5"] == 1
    assert tenant.invitation.startswith(f"https://{tenant.host}/")
    wait_for(lambda: run["run_id"] in deployment.output(), what="the job's line in the log")
    lines = [json.loads(line) for line in deployment.output().split("\n")[:-1]]
    assert any(line.get("run_id") == run["run_id"] and line["tenant"] == tenant.slug for line in lines)
    assert not deployment.home.exists()


def test_browsers_are_held_to_https(deployment):
    plain = deployment.request("GET", "/admin/login/")
    secure = deployment.request("GET", "/admin/login/", headers=THROUGH_PROXY)

    assert (plain.status_code, plain.headers["Location"][:8]) == (301, "https://")
    assert "includeSubDomains" in secure.headers["Strict-Transport-Security"]
    assert [cookie.secure for cookie in secure.cookies] == [True]


def test_django_finds_nothing_to_warn_about(deployment):
    assert "no issues" in deployment.command("check", "--deploy", "--fail-level=WARNING")


def test_new_env_never_overwrites_the_keys(deployment):
    folder = deployment.home.parent
    before = (folder / ".env").read_text()
    again = subprocess.run([ROOT / "deploy/new-env", "localhost", "dummymail://"], cwd=folder)

    assert again.returncode != 0
    assert (folder / ".env").read_text() == before
    assert (folder / ".env").stat().st_mode & 0o077 == 0
