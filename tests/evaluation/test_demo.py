import io

from django.core.management import call_command

from documents.models import Product
from evaluation import demo
from evaluation.runs.state import product_state, trend
from questions.models import Question
from tenants.models import Job


def test_trend_comes_from_real_runs_and_the_archive_raises_an_alert(tenant, web, work, monkeypatch):
    monkeypatch.setattr(demo, "TENANT", tenant.slug)
    demo.furnish()
    while Job.objects.filter(name="demo.advance").exists():
        work(skip="demo.")
        work(1, only="demo.", later=True)
    work()
    product = Product.objects.get()
    recalls = [run.metrics["recall_at_5"] for run in trend(product)]
    assert len(recalls) == len(demo.UPLOADS)
    assert recalls == sorted(set(recalls))
    assert product_state(product).alert_level == "ok"
    assert not Question.objects.filter(evidence_missing=True).exists()

    assert demo.HARMFUL_FILE.name in web.get("/admin/documents/").text
    web.post("/admin/documents/demo-file/")
    work()
    assert product_state(product).alert_level in ("warning", "critical")


def test_loading_again_only_prints_new_links(tenant, monkeypatch):
    monkeypatch.setattr(demo, "TENANT", tenant.slug)
    printed = io.StringIO()
    call_command("load_demo", stdout=printed)
    assert printed.getvalue().count("key=") == 2
    assert not Product.objects.exists()
