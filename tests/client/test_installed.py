"""The client's wheel, installed and run as a build would run it, against the real service."""

import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.evaluation.comparison.catalogue import CATALOGUE, CHUNKING, QUESTIONS
from tests.service import ROOT, wait_for

WORDS = {"retriever": "bm25", "ranker": None}
CHATBOT = f"""
import sys

PASSAGES = {[text for document in CATALOGUE.values() for text in document.splitlines() if text]!r}

def sound(question):
    assert not {{"django", "torch"}} & set(sys.modules)
    item = question.rstrip("?").split()[-1]
    chunks = [{{"id": n, "text": text}} for n, text in enumerate(PASSAGES) if item in text]
    return {{"chunks": chunks, "cevap": "12"}}

def broken(question):
    return PASSAGES[:5]

def down(question):
    raise ConnectionError("no route")

def quits(question):
    sys.exit(0)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    source = shutil.copytree(ROOT / "client", folder / "source")
    offline = [
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
        "--no-compile",
        "--disable-pip-version-check",
    ]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "-t", folder / "site", source], check=True
    )
    return folder / "site"


@pytest.fixture(scope="module")
def customer(service):
    customer = service.new_tenant()

    def post(path, **options):
        reply = customer.api("POST", f"products{path}", **options)
        assert reply.ok, reply.text

    post("", json={"slug": "shop", "name": "Shop", "language": "de"})
    post("/shop/pipelines", json={"slug": "sound", "chunking": CHUNKING, **WORDS})
    post("/shop/pipelines", json={"slug": "broken", "chunking": {"strategy": "fixed", "words": 2}, **WORDS})
    post("/shop/pipelines/sound/promote", json={"force": True})
    post("/shop/questions/import", files={"file": ("questions.json", json.dumps(QUESTIONS))})
    post("/shop/documents", files=[("file", item) for item in CATALOGUE.items()])
    wait_for(lambda: customer.api("GET", "/admin/evaluation/latest").ok, 300)
    return customer


@pytest.fixture
def client(installed, customer, tmp_path):
    (tmp_path / "chatbot.py").write_text(CHATBOT)

    def run(*arguments, **variables):
        settings = {
            "PYTHONPATH": str(installed),
            "AVS_EVAL_URL": customer.url,
            "AVS_EVAL_TOKEN": customer.token,
        }
        command = [installed / "bin" / "avs-eval-client", *arguments]
        environment = os.environ | settings | variables
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def written(tmp_path):
    return json.loads((tmp_path / "avs-eval-reports" / "report.json").read_bytes())


def stored(customer):
    return customer.api("GET", "products/shop/questions").json()["results"]


def test_a_broken_pipeline_fails_and_a_sound_one_passes(client, customer, tmp_path):
    broken = client("run", "--pipeline", "broken")
    assert broken.returncode == 1, broken.stderr
    assert "Recall@5 fell from 1.000 to 0.000" in broken.stdout
    assert ElementTree.parse(tmp_path / "avs-eval-reports" / "report.xml").getroot().get("failures") == "21"

    sound = client("run")
    assert sound.returncode == 0, sound.stderr
    assert "completed: 20/20" in sound.stderr
    assert "Passes the gate" in (tmp_path / "avs-eval-reports" / "report.md").read_text()


@pytest.mark.parametrize(("function", "code"), [("sound", 0), ("broken", 1), ("down", 2)])
def test_a_local_function_is_judged_the_same_way(client, tmp_path, function, code):
    done = client("submit", f"chatbot:{function}", GITHUB_SHA="abc123")
    assert done.returncode == code, done.stderr
    assert written(tmp_path)["run"]["commit"] == "abc123"


@pytest.mark.parametrize("command", [["run"], ["submit", "chatbot:sound"]])
def test_a_pull_requests_file_is_scored_and_not_stored(client, customer, tmp_path, command):
    rows = [f"{each['id']};{each['question']};{each['evidence'][0]['quote']}" for each in QUESTIONS[:12]]
    extra = f"neu;Preis von artikelax?;{QUESTIONS[0]['evidence'][0]['quote']}"
    (tmp_path / "fragen.csv").write_text("\n".join(["ID;Frage;Zitat", *rows, extra]), encoding="cp1252")
    before = stored(customer)
    done = client(*command, "--questions", "fragen.csv")
    assert done.returncode == 0, done.stderr
    report = written(tmp_path)
    assert (report["run"]["scored_count"], report["run"]["live"]) == (13, False)
    assert report["comparison"]["compared"] == 12
    assert stored(customer) == before


def test_trouble_is_no_verdict_and_leaves_no_old_report(client, tmp_path):
    (tmp_path / "avs-eval-reports").mkdir()
    (tmp_path / "avs-eval-reports" / "report.json").write_text("{}")
    (tmp_path / "bad.jsonl").write_text('{"id": "x", "question": ""}')
    for done, said in [
        (client("run", AVS_EVAL_TOKEN="wrong"), "401"),
        (client("run", AVS_EVAL_URL="acme.example"), "must start with https://"),
        (client("run", "--sync", "bad.jsonl"), "400"),
        (client("submit", "chatbot:quits"), "SystemExit"),
    ]:
        assert done.returncode == 2
        assert said in done.stderr
    assert not list((tmp_path / "avs-eval-reports").iterdir())


def test_sync_stores_the_file_and_prunes_what_it_lacks(client, customer, tmp_path):
    def sync(questions):
        (tmp_path / "questions.json").write_text(json.dumps([each | {"active": True} for each in questions]))
        done = client("submit", "chatbot:sound", "--sync", "questions.json", "--prune")
        assert done.returncode == 0, done.stderr
        return [each["id"] for each in stored(customer) if not each["active"]]

    assert sync(QUESTIONS[1:]) == ["q00"]
    assert sync(QUESTIONS) == []
