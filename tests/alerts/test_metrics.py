import json
import re

import pytest
import yaml
from django.conf import settings as django_settings
from django.db import connection
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from tenants.models import ProductState


@pytest.fixture
def scrape(tenant, settings):
    settings.AVS_METRICS_TOKEN = "secret"

    def get():
        reply = Client(headers={"host": "127.0.0.1", "authorization": "Bearer secret"}).get("/metrics")
        connection.set_tenant(tenant)
        return [sample for family in text_string_to_metric_families(reply.text) for sample in family.samples]

    return get


def of_product(samples):
    labels = {"tenant": "acme", "product": "handbook"}
    return {s.name.removeprefix("avs_evaluation_"): s.value for s in samples if s.labels == labels}


@pytest.mark.parametrize(("token", "sent"), [("", "Bearer "), ("", ""), ("secret", "Bearer other")])
def test_metrics_need_the_token(db, settings, token, sent):
    settings.AVS_METRICS_TOKEN = token
    assert Client(headers={"authorization": sent}).get("/metrics").status_code == 401


def test_the_gauges_follow_runs_thresholds_and_failures(report, scrape, api):
    assert "quality_alert" not in of_product(scrape())
    report(16)
    expected = {"quality_alert": 1, "recall_at_5": 0.8, "mrr": 0.8, "stale": 0, "runs_total": 1}
    assert expected.items() <= of_product(scrape()).items()
    api.patch("/api/v1/settings", json={"eval_recall_critical_threshold": 0.85})
    assert of_product(scrape())["quality_alert"] == 2
    report(20, left_out=10)
    assert {"quality_alert": 2, "stale": 1, "failures_total": 1}.items() <= of_product(scrape()).items()
    api.delete("/api/v1/products/handbook")
    assert of_product(scrape()) == {}


def test_a_scrape_visits_no_schema(scrape, tenant, django_assert_max_num_queries):
    ProductState.objects.bulk_create(ProductState(tenant=tenant, product=f"p{n}") for n in range(500))
    with django_assert_max_num_queries(3):
        assert sum(sample.name == "avs_evaluation_stale" for sample in scrape()) == 500


def test_the_shipped_rules_and_dashboard_use_metrics_that_exist(report, scrape):
    report(16)
    folder = django_settings.BASE_DIR / "deploy/monitoring"
    rules = yaml.safe_load((folder / "alerts.yml").read_text())["groups"][0]["rules"]
    panels = json.loads((folder / "grafana.json").read_text())["panels"]
    queries = [rule["expr"] for rule in rules] + [t["expr"] for panel in panels for t in panel["targets"]]
    used = set(re.findall(r"avs_\w+", " ".join(queries)))
    assert len(used) > 5
    assert used <= {sample.name for sample in scrape()}
