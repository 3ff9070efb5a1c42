"""The manual's links lead somewhere, and its routes, names and tables agree with the code."""

import re
from itertools import permutations

import pytest
from avs_eval_client.options import parse
from drf_spectacular.generators import SchemaGenerator

from graders.checks.values import check_grounded_values
from graders.samples import Outcome, Sample
from questions.readers.formats import recognise
from settings_app.models import TenantSettings
from tests.manual import PAGES, prose
from web.catalogue import source_texts

# Elsewhere, bold is kept for words that are on the screen.
WITH_EMPHASIS = {"README.md", "architecture.md", "benchmarks.md", "operations.md", "security.md", "sizing.md"}


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page, path in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = path.parent / file if file else path
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page}: {file}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    pages = [page for page in PAGES if not page.endswith("README.md")]
    assert [page for page in pages if f"(docs/{page})" not in prose("README.md")] == []


def test_the_reference_lists_exactly_the_routes_of_the_schema():
    def route(method, path):
        return method.upper(), re.sub(r"{\w+}", "{}", path)

    listed = set()
    for paths, methods in re.findall(r"^\| (`.+?`) \| ([A-Z, ]+) \|", prose("api.md"), re.MULTILINE):
        for path in re.findall("`(.+?)`", paths):
            whole = path if path.startswith("/") else "/api/v1/" + re.sub("^P", "products/{slug}", path)
            listed |= {route(method, whole) for method in methods.split(", ")}
    served = SchemaGenerator().get_schema(public=True)["paths"]
    assert listed == {route(method, path) for path, methods in served.items() for method in methods}


def test_words_in_bold_are_on_the_screen():
    texts = {text.id.lower() for text in source_texts() if isinstance(text.id, str)}
    named = {
        (page, " ".join(label.split()))
        for page in PAGES.keys() - WITH_EMPHASIS
        for bold in re.findall(r"\*\*([^*]+)\*\*", prose(page))
        for label in bold.split("→")
    }
    assert sorted(each for each in named if each[1].lower() not in texts) == []


def test_every_setting_is_named_and_no_other():
    named = set(re.findall(r"`(eval_\w+)`", "".join(map(prose, PAGES))))
    assert named == {field.name for field in TenantSettings._meta.fields if field.name.startswith("eval_")}


def test_the_clients_options_are_listed(capsys):
    with pytest.raises(SystemExit):
        parse(["submit", "--help"])
    offered = set(re.findall(r"--\w+", capsys.readouterr().out)) - {"--help"}
    assert set(re.findall(r"^\| `(--\w+)", prose("ci.md"), re.MULTILINE)) == offered


def table(page, first_heading):
    """The cells of each row."""
    rows = re.search(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", prose(page), re.MULTILINE)[1]
    return [row.strip("| ").split(" | ") for row in rows.splitlines()]


def test_values_are_equal_as_listed():
    for row in table("graders.md", "These are equal"):
        for cell, outcome in zip(row, [Outcome.PASS, Outcome.FAIL], strict=True):
            for answer, source in permutations(re.findall("`(.+?)`", cell), 2):
                assert check_grounded_values(Sample("", answer, (source,))).outcome == outcome, (
                    answer,
                    source,
                )


def test_headers_mean_what_is_listed():
    for fields, headers, *_cell in table("import-export.md", "Field"):
        names = re.findall("`(.+?)`", fields)
        meanings = (
            [(name, name) for name in names]
            if len(names) > 1
            else [(each, *names) for each in headers.split(", ")]
        )
        for header, field in meanings:
            assert [column.field for column in recognise([header], {})[1]] == [field]
