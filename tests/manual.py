"""The manual's pages and code blocks, and a reader who types its commands into a shell."""

import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass

from tests.service import AVS_EVAL, ROOT

PAGES = {
    str(path.relative_to(ROOT)).removeprefix("docs/"): path
    for path in [ROOT / "README.md", ROOT / "client/README.md", *sorted((ROOT / "docs").glob("*.md"))]
}
FENCE = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```$", re.MULTILINE)
ANYTHING = "…"

# Commands that begin like this are left out. Every other one is run.
NOT_RUN = {
    "docker compose ": "needs a Docker engine; tests/config/test_deployment.py runs its processes",
    "make ": "installs from the internet, or starts this suite",
    "source .venv/": "needs what `make install` installs",
    "python -m benchmarks": "takes minutes, on an idle machine",
    "pip install -r requirements.txt ": "needs the customer's repository and the internet",
    "pip install ./client": "tests/client/test_installed.py does it, outside this environment",
    "avs-eval serve": "is the service that the other commands run against",
    "avs-eval restore all.zip": "needs an empty installation; tests/config/test_backup_commands.py has one",
}

PRELUDE = f"""
set -aeo pipefail
avs-eval() {{ {shlex.join(AVS_EVAL)} "$@"; }}
avs-eval-client() {{ {shlex.quote(sys.executable)} -m avs_eval_client "$@"; }}
curl() {{ command curl --show-error --write-out '%{{stderr}}HTTP %{{http_code}} %{{url}}\\n' "$@"; echo; }}
sleep() {{ command sleep 0.1; }}
"""
# `latest` answers 404 until the first run, which the guide waits for.
REFUSED = re.compile(r"^HTTP (?!2|404 \S+/latest).*", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    """`kind` is all that follows the opening fence, such as `sh` or `json reply`."""

    page: str
    kind: str
    text: str

    @property
    def file(self):
        return self.kind.partition(" file=")[2]


def blocks(*pages):
    for page in pages or PAGES:
        for kind, text in FENCE.findall(PAGES[page].read_text()):
            yield Block(page, kind, text)


def prose(page):
    return FENCE.sub("", PAGES[page].read_text())


def commands(script):
    """An indented line continues its command."""
    return re.split(r"\n+(?=\S)", script.strip())


def runnable(script):
    return [command for command in commands(script) if not command.startswith(tuple(NOT_RUN))]


def shortened(real, shown):
    """As much of `real` as the manual shows: equal to `shown` unless the manual is wrong."""
    match real, shown:
        case dict(), dict():
            return {key: shortened(real[key], shown[key]) for key in shown if key in real}
        case list(), list():
            return list(map(shortened, real, shown))
        case float(), float():
            return round(real, 3)
    return shown if shown == ANYTHING and real is not None else real


def assert_shows(block, real):
    shown = json.loads(block.text)
    assert shortened(real, shown) == shown, f"{block.page} shows\n{block.text}in place of\n{real}"


class Reader:
    """Keeps its variables from block to block, and types `stand_ins` for the manual's placeholders."""

    def __init__(self, folder, environment):
        self.folder = folder
        self.environment = environment | {
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "client/src")])
        }
        self.stand_ins = {}

    def follow(self, page):
        """Run the page's commands, and check each reply that it shows. Returns all that was printed."""
        printed = []
        for block in blocks(page):
            if block.kind == "sh":
                printed.append(self.run(block.text))
            elif block.kind == "json reply":
                assert_shows(block, json.loads(printed[-1].strip().splitlines()[-1]))
        return "".join(printed)

    def run(self, script, **variables):
        script = "\n".join(runnable(script))
        for placeholder, value in self.stand_ins.items():
            script = script.replace(placeholder, value)
        assert not re.search(r"https?://(?!127\.0\.0\.1|[\w.]*localhost)", script), f"No stand-in: {script}"
        done = subprocess.run(
            ["bash", "-c", f"{PRELUDE}{script}\nenv -0 >.variables"],
            cwd=self.folder,
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (done.returncode, REFUSED.findall(done.stderr)) == (0, []), script + done.stdout + done.stderr
        if not variables:
            kept = (self.folder / ".variables").read_text().split("\0")[:-1]
            self.environment = dict(entry.split("=", 1) for entry in kept)
        return done.stdout
