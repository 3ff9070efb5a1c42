import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.fixtures.grading import use_graders


def points(html):
    return html.count('class="avs-point') // 2


def test_a_new_tenant_sees_the_three_steps(web):
    assert "Three steps" in web.get("/admin/").text


def test_the_dashboard_and_the_documents_page_show_figures_alert_and_trend(report, web):
    report(20)
    report(16)
    for path in ("/admin/", "/admin/documents/"):
        html = web.get(path).text
        assert "Recall@5 is 0.80, below the threshold of 0.85." in html
        assert '/#questions">See which questions fail' in html
        assert "likely 0.58 to 0.92" in html
        assert (points(html), html.count('class="avs-threshold')) == (2, 4)
        assert "Three steps" not in html


def test_figures_are_local_and_coordinates_are_not(report, web):
    report(17)
    html = web.get("/admin/", headers={"accept-language": "de"}).text
    assert ">0,85<" in html
    assert re.search(r'cx="50.00%" cy="\d+\.\d+%"', html)


def test_the_chart_keeps_twenty_runs_in_as_many_queries_as_three(report, web):
    def visit(runs):
        for _ in range(runs):
            report(20)
        web.get("/admin/")
        with CaptureQueriesContext(connection) as queries:
            return points(web.get("/admin/").text), len(queries)

    few = visit(3)
    assert visit(19) == (20, few[1])


def test_a_failed_run_never_shows_as_fine(report, web):
    report(20)
    report(20, left_out=5)
    overview = web.get("/admin/overview/handbook/").text
    assert "Out of date" in overview and "The last evaluation failed." in overview
    assert "avs-badge avs-ok" not in overview


def test_polling_redraws_only_after_a_change(report, web):
    report(20)
    poll = re.search(r'hx-get="(/admin/overview/[^"]+)"', web.get("/admin/").text)[1].replace("&amp;", "&")
    assert web.get(poll).status_code == 204
    report(10)
    assert web.get(poll).headers["HX-Trigger-After-Settle"] == "run-published"


def test_failure_rates_get_their_own_trend_and_alert(product, submit_answers, web, api):
    use_graders(product, "grounded-values", threshold=0.25)
    submit_answers(product, ["Die Miete beträgt 14.000 TL."] * 4, live=True)
    submit_answers(product, ["Die Miete beträgt 14.000 TL.", "Die Miete beträgt 15.000 TL."] * 2, live=True)
    html = web.get("/admin/").text
    rates = html[html.index("avs-rates") :]
    assert "2 of 4 answers fail." in rates
    assert (rates.count('class="avs-point'), rates.count('class="avs-threshold')) == (2, 1)
    assert "fails more answers than its threshold allows" in html
    assert '/answers/">See which questions fail' in html
    (alert,) = api.get("/api/v1/alerts").json()["results"]
    assert (alert["kind"], alert["level"]) == ("answers", "warning")


def test_grading_without_a_key_offers_the_ways_that_need_none(product, web_as):
    for role, may_connect in [("avs-admin", True), ("avs-editor", False)]:
        html = web_as(role).get("/admin/graders/start/").text
        assert 'href="/admin/runs/submit/"' in html
        assert ("Connect a chatbot" in html) == may_connect
