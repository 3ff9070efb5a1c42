"""The manual's examples run as they are written, and give the replies that it shows."""

import json
import re
import shutil
import threading

import pytest
import yaml

from questions.sources import questions_for_run
from tests.fixtures.claude import KEY, ClaudeServer
from tests.fixtures.peer import Peer
from tests.manual import NOT_RUN, Reader, assert_shows, blocks, commands, runnable
from tests.service import ROOT, wait_for

GUIDES = ["guide-avs-it.md", "guide-clients.md"]
OTHERS = sorted(
    {block.page for block in blocks() if block.kind == "sh" and runnable(block.text)}.difference(GUIDES)
)
# Each of these has a test of its own below.
SINGLE = ["json fallback", "json webhook", "yaml github", "yaml gitlab"]


def single(kind):
    [block] = [block for block in blocks() if block.kind == kind]
    return block


def test_every_code_block_is_run_or_listed_with_its_reason():
    others = [block.kind for block in blocks() if block.kind not in ("sh", "json reply") and not block.file]
    assert sorted(others) == SINGLE, "Mark it `sh`, `json reply` or `LANGUAGE file=NAME`, or give it a test"
    assert {block.page for block in blocks() if block.kind == "json reply"} <= {*GUIDES, *OTHERS}

    typed = [command for block in blocks() if block.kind == "sh" for command in commands(block.text)]
    typed += yaml.safe_load(single("yaml gitlab").text)["evaluate"]["script"]
    assert [start for start in NOT_RUN if not any(command.startswith(start) for command in typed)] == []
    used = "\n".join(runnable("\n".join(typed)))
    modules = {block.file.replace(".py", ":") for block in blocks() if block.file}
    assert [name for name in modules if name not in used] == []


@pytest.fixture(scope="module")
def outside(service):
    """The customer's chatbot and webhook, and Claude."""
    with Peer() as peer, ClaudeServer(port=service.claude_port):
        hit = {"body": "The basic plan costs 49 euros a month.", "source": {"name": "prices.md"}}
        peer.reply = lambda body: {"hits": [hit]}
        threading.Thread(target=peer.serve_forever, args=[0.01], daemon=True).start()
        yield peer
        peer.shutdown()


@pytest.fixture(scope="module")
def reader(service, outside, tmp_path_factory):
    """Has followed the two guides that the other pages build on."""
    if not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("curl or jq is not on PATH")
    folder = shutil.copytree(ROOT / "docs/examples", tmp_path_factory.mktemp("manual") / "examples")
    (folder / "deploy").symlink_to(ROOT / "deploy")
    for block in blocks():
        if block.file:
            (folder / block.file).write_text(block.text)
    write_ragtruth(folder / "RAGTruth/dataset")

    reader = Reader(folder, service.environment)
    reader.stand_ins["add_tenant acme"] = f"add_tenant acme --grant 127.0.0.1:{outside.server_port}"
    operator, admin, token = reader.follow(GUIDES[0]).splitlines()[-3:]
    url = f"http://acme.localhost:{service.port}"
    assert operator.startswith(f"http://localhost:{service.port}/")
    assert admin.startswith(url)
    reader.stand_ins |= {
        "https://acme.eval.example": url,
        "https://chatbot.example/search": outside.url,
        "https://ops.example/hook": outside.url,
        "TOKEN=…": f"TOKEN={token}",
        "sk-ant-…": KEY,
    }
    reader.follow(GUIDES[1])
    reader.run(
        f"""curl -H "$AUTH" -X PATCH "$URL/api/v1/settings" --json '{{"anthropic_api_key": "{KEY}"}}'"""
    )
    return reader


def write_ragtruth(folder):
    folder.mkdir(parents=True)
    source = {"source_id": "1", "task_type": "QA", "source_info": {"question": "When?", "passages": "Noon."}}
    response = {"source_id": "1", "split": "test", "quality": "good", "response": "Noon.", "labels": []}
    (folder / "source_info.jsonl").write_text(json.dumps(source))
    (folder / "response.jsonl").write_text(
        f"{json.dumps(response)}\n{json.dumps(response | {'labels': [{}]})}"
    )


def test_the_guides_end_in_the_alert_that_they_show_and_a_recovery(reader, outside):
    def alerts():
        return [event for _headers, body in outside.received if "type" in (event := json.loads(body))]

    wait_for(lambda: alerts()[-1:] and alerts()[-1]["data"]["level"] == "ok", 30, "the recovery")
    assert_shows(single("json webhook"), alerts()[0])


@pytest.mark.parametrize("page", OTHERS)
def test_the_commands_succeed(reader, page):
    reader.follow(page)  # asserts each exit code, status and shown reply


@pytest.fixture
def build(reader):
    """Runs a build's steps for a new product, and returns the run that it reports."""
    reader.run("""curl -H "$AUTH" "$URL/api/v1/products" --json '{"slug": "chatbot", "name": "Bot"}'""")

    def run(steps, variables):
        given = {"AVS_EVAL_URL": reader.environment["URL"], "AVS_EVAL_TOKEN": reader.environment["TOKEN"]}
        reader.run("\n".join(steps), **variables | given)
        return json.loads((reader.folder / "avs-eval-reports/report.json").read_bytes())["run"]

    yield run
    reader.run('curl -H "$AUTH" -X DELETE "$URL/api/v1/products/chatbot"')


def test_the_github_workflow_passes(build, tmp_path):
    job = yaml.safe_load(single("yaml github").text)["jobs"]["evaluate"]
    for event, live in [("push", True), ("pull_request", False)]:
        other_event = re.compile(rf"github\.event_name == '(?!{event}')")
        steps = [
            step["run"]
            for step in job["steps"]
            if "run" in step and not other_event.match(step.get("if", ""))
        ]
        summary = tmp_path / event
        run = build(steps, job["env"] | {"GITHUB_STEP_SUMMARY": str(summary)})
        assert (run["product"], run["live"], run["scored_count"]) == ("chatbot", live, 10)
        assert "Passes the gate" in summary.read_text()


def test_the_gitlab_job_passes(build, reader):
    job = yaml.safe_load(single("yaml gitlab").text)["evaluate"]
    merge_request, main_branch = job["rules"]
    for rule, live in [(main_branch, True), (merge_request, False)]:
        run = build(job["script"], job["variables"] | rule["variables"])
        assert (run["product"], run["live"], run["scored_count"]) == ("chatbot", live, 10)
    assert (reader.folder / job["artifacts"]["reports"]["junit"]).exists()


def test_the_fallback_file_is_read(product, settings, tmp_path):
    settings.FALLBACK_QUESTIONS_FILE = tmp_path / "eval_questions.json"
    settings.FALLBACK_QUESTIONS_FILE.write_text(single("json fallback").text)
    source, versions = questions_for_run(product)
    assert (source, len(versions)) == ("file", 1)
