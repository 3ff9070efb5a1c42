"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess

import pytest
import xlsxwriter

from tests.documents.samples import archive, pdf
from tests.service import ROOT, wait_for

PAGES = [ROOT / "README.md", ROOT / "client/README.md", *sorted((ROOT / "docs").glob("*.md"))]
PRICE = "The basic plan costs 49 euros."


def commands(program):
    """The commands in the manual's shell blocks that start with this program, with their page."""
    for page in PAGES:
        for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
            for command in re.split(r"\n(?=\S)", block.strip()):
                if command.startswith(f"{program} "):
                    yield page.name, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_the_requests_succeed(service, tmp_path):
    tenant = service.new_tenant()
    (tmp_path / "prices.pdf").write_bytes(pdf(PRICE))
    (tmp_path / "handbook.zip").write_bytes(archive({"leave.md": "Everyone has thirty days of leave."}))
    with xlsxwriter.Workbook(tmp_path / "questions.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Anliegen", "Notiz"])
        sheet.write_row(1, 0, ["How much leave is there?", "New"])
    question = {"id": "q01", "question": "What does the basic plan cost?", "evidence": [{"quote": PRICE}]}
    for path, body in [
        ("products", {"slug": "handbook", "name": "Handbook", "language": "en"}),
        ("products/handbook/pipelines", {"slug": "words", "retriever": "bm25", "ranker": None}),
        ("products/handbook/pipelines/words/promote", {"force": True}),
        ("products/handbook/questions", question),
    ]:
        tenant.api("POST", path, json=body).raise_for_status()
    tenant.api("POST", "products/handbook/documents", files={"file": ("prices.pdf", pdf(PRICE))})
    wait_for(lambda: tenant.api("GET", "/admin/evaluation/latest").ok)
    examples = list(commands("curl"))
    assert len(examples) >= 8
    for page, command in examples:
        script = (
            f'URL={tenant.url} TOKEN={tenant.token}\ncurl() {{ command curl -sS --fail-with-body "$@"; }}\n'
        )
        done = subprocess.run(["bash", "-c", script + command], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, f"{page}: {command}\n{done.stdout}{done.stderr}"


def test_the_commands_for_tenants_succeed(service):
    examples = [command for page, command in commands("avs-eval") if page == "tenants.md"]
    printed = [service.command(*shlex.split(command, comments=True)[1:]) for command in examples]
    assert len(printed) >= 3
    assert all(re.search(r"http://|^avs_", text) for text in printed)
