from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evaluation.reports.as_markdown import escape
from tests.evaluation.comparison.catalogue import rankings

P = "/api/v1/products/handbook"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture
def report(api):
    def get(run, extension):
        reply = api.get(f"/api/v1/runs/{run.pk}/report.{extension}", headers={"accept": "text/plain"})
        assert reply.status_code == 200, reply.content
        return reply

    return get


def outcomes(reply):
    cases = ElementTree.fromstring(reply.content).iter("testcase")
    return {case.get("name").partition(":")[0]: case[0].tag for case in cases}


def test_all_formats_tell_the_same_story(asked, submit_rankings, report):
    submit_rankings(asked, rankings(missed=1), live=True)
    run = submit_rankings(asked, rankings(missed=2, q05=7, q06=2), commit="0123abcd")

    data = report(run, "json").json()
    assert (data["verdict"], data["run"]["commit"], len(data["trend"])) == ("fail", "0123abcd", 1)
    assert (data["worst"], len(data["results"])) == (["q00", "q01", "q05"], 20)

    text = report(run, "md").text
    assert text.startswith("# Handbook: Fails the gate")
    assert "| Recall@5 | 0.950 | 0.850 | -0.100 |" in text
    assert "3. **q05**: Was kostet artikelfx?" in text
    assert "at rank 7. In the baseline it was at rank 1. Now ahead of it: anderes.md." in text
    assert "## Trend" in text
    assert "q06" not in text

    junit = report(run, "xml")
    found = outcomes(junit)
    assert [found[key] for key in ("gate", "q00", "q01", "q06")] == [
        "failure",
        "skipped",
        "failure",
        "system-out",
    ]
    counts = ElementTree.fromstring(junit.content).attrib
    assert (counts["tests"], counts["failures"], counts["errors"], counts["skipped"]) == ("21", "3", "0", "1")


def test_a_failed_run_has_reports_without_figures(asked, submit_rankings, report):
    run = submit_rankings(asked, {"q00": []})
    assert report(run, "json").json()["verdict"] == "inconclusive"
    assert "The run failed" in report(run, "md").text
    assert outcomes(report(run, "xml"))["gate"] == "error"


def test_a_run_that_has_not_started_has_reports(catalogue, api):
    run_id = api.post("/admin/evaluation/run", json={}).json()["run_id"]
    for extension in ("json", "md", "xml"):
        assert "has not finished yet" in api.get(f"/api/v1/runs/{run_id}/report.{extension}").text


def test_users_text_stays_text(asked, submit_rankings, report, api):
    question = 'A|b <img src=x> ]]> & "ğİß" [x](http://e.example) `c`\n# h \x1b'
    assert api.patch(f"{P}/questions/q00", json={"question": question}).status_code == 200
    run = submit_rankings(asked, rankings(missed=1))
    html = MARKDOWN.render(report(run, "md").text)
    assert "A|b &lt;img src=x&gt; ]]&gt; &amp; &quot;ğİß&quot; [x](http://e.example) `c` # h" in html
    names = [case.get("name") for case in ElementTree.fromstring(report(run, "xml").content).iter("testcase")]
    assert names[1].startswith(f"q00: {question[:-2]}")


def test_personal_data_is_masked_in_every_format(asked, submit_rankings, report, api):
    api.patch(f"{P}/questions/q00", json={"question": "Gilt 4111 1111 1111 1111 noch?"})
    run = submit_rankings(asked, rankings(missed=1))
    for extension in ("json", "md", "xml"):
        text = report(run, extension).text
        assert "noch?" in text
        assert "4111 1111" not in text


@given(st.text("ab_1 *-+=.)#|<>[]!`~&;\\\n:/", min_size=1).filter(str.strip))
@example("---")
@example("-1")
@example("look_alike_2.md")
def test_escaped_text_renders_as_itself(text):
    tokens = MARKDOWN.parse(f"- {escape(text)}")
    [inline] = [token for token in tokens if token.type == "inline"]
    assert len(tokens) == 7
    assert [(part.type, part.content) for part in inline.children] == [("text", " ".join(text.split()))]


def test_nobody_is_mentioned_and_file_names_stay_readable():
    assert "@team" not in escape("ask @team")
    assert escape("prices_2025-a.pdf, Recall@5") == "prices_2025-a.pdf, Recall@5"
