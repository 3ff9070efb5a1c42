"""Two transactions at once. One of them is held up where the other could slip through."""

from threading import Event

import pytest
from django.db import transaction
from django.utils import timezone

from accounts.actors import SYSTEM
from config.celery import app
from documents.changing import lock, raise_version
from documents.models import Product, Text
from evaluation.alerts import schedules
from evaluation.alerts.models import Alert, Schedule, Watch
from evaluation.retention import products
from evaluation.runs import automatic, ending, execution
from evaluation.runs.cancelling import cancel_run
from evaluation.runs.models import Run
from evaluation.runs.submitting import submit
from pipelines.products import create_product
from settings_app.models import TenantSettings
from tenants.jobs import wake
from tenants.models import Job, ProductState
from tests.evaluation.runs.handbook import numbered_questions

HEAD_START = 0.5


@pytest.fixture
def shop(race):
    """A committed product with one question."""
    app.loader.import_default_modules()
    product = create_product(SYSTEM, "shop", "Shop", "de")
    numbered_questions(product, 1)
    yield product
    for model in (Product, ProductState, Job, Text, TenantSettings):
        model.objects.all().delete()


@pytest.fixture
def overtake(race, monkeypatch):
    """Starts `quick` when `slow` reaches `name` in `module`, where it waits for a moment."""

    def run(module, name, slow, quick):
        real, reached, passed = getattr(module, name), Event(), Event()

        def held_up(*args, **options):
            if not reached.is_set():
                reached.set()
                passed.wait(HEAD_START)
            return real(*args, **options)

        def follow():
            assert reached.wait(30)
            quick()
            passed.set()

        monkeypatch.setattr(module, name, held_up)
        assert race(slow, follow) == [None, None]

    return run


def look_for_alerts(product):
    wake("alerts.notice", product.pk)
    app.tasks["alerts.notice"].run(Job.objects.filter(name="alerts.notice").latest("pk").pk)


def test_a_dip_that_commits_late_still_alerts(shop, overtake):
    bad, good = (
        str(submit(SYSTEM, shop, "bot", [{"question_id": "q0", "retrieved": found}], live=True).pk)
        for found in ([], [{"document": "d0"}])
    )

    def recover():
        execution.advance(good)
        look_for_alerts(shop)

    overtake(ending, "end_retrieval", lambda: execution.advance(bad), recover)
    look_for_alerts(shop)
    assert [alert.level for alert in Alert.objects.order_by("pk")] == ["critical", "ok"]


def test_two_looks_at_one_change_start_one_run(shop, overtake):
    shop.pipelines.update(kind="http", config={"url": "https://chatbot.example/"})
    with transaction.atomic():
        lock(shop)
        raise_version(shop)

    def start_and_end():
        automatic.start_due()
        cancel_run(SYSTEM, Run.objects.get())

    overtake(automatic, "awaits_upload", automatic.start_due, start_and_end)
    assert Run.objects.count() == 1


def test_a_product_is_deleted_while_alerts_look_at_it(shop, overtake):
    Watch.objects.create(product=shop)
    overtake(products, "record", lambda: products.delete_product(SYSTEM, shop), lambda: look_for_alerts(shop))
    assert not Product.objects.exists()


def test_a_schedule_is_deleted_while_it_starts_a_run(shop, overtake):
    schedules.save_schedule(SYSTEM, Schedule(product=shop))
    Schedule.objects.update(next_at=timezone.now())
    overtake(
        schedules,
        "_finish",
        lambda: schedules.start_scheduled(shop.pk),
        lambda: schedules.delete_schedule(SYSTEM, Schedule.objects.get()),
    )
    assert not (Schedule.objects.exists() or Job.objects.filter(name="alerts.schedule").exists())
