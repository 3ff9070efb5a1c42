from datetime import timedelta

import psycopg
import pytest
from django.db import connection
from django.utils import timezone

from accounts.models import AuditEntry
from config.celery import app
from tenants import jobs
from tenants.models import Job, Tenant


@jobs.job("test.note")
def note(text):
    AuditEntry.objects.create(action=text, target=connection.schema_name)


@jobs.job("test.fail", give_up=note)
def fail(text):
    raise ValueError(text)


@pytest.fixture
def sent(monkeypatch):
    names = []
    monkeypatch.setattr(jobs, "_send", lambda row: names.append(row.args[0]))
    return names


def test_a_job_runs_once_in_its_tenants_schema(tenant, work):
    jobs.wake("test.note", "hello")
    job = Job.objects.get(name="test.note")
    connection.set_schema_to_public()
    app.tasks["test.note"].run(job.pk)
    app.tasks["test.note"].run(job.pk)
    assert not AuditEntry.objects.filter(action="hello").exists()
    connection.set_tenant(tenant)
    assert AuditEntry.objects.get(action="hello").target == tenant.schema_name


@pytest.mark.parametrize("change", [{"state": "suspended"}, {"state": "creating"}, {"schema_version": "old"}])
def test_a_job_waits_while_its_tenant_is_not_served(tenant, change):
    jobs.wake("test.note", "hello")
    Tenant.objects.filter(pk=tenant.pk).update(**change)
    app.tasks["test.note"].run(Job.objects.get(name="test.note").pk)
    assert Job.objects.get(name="test.note").attempts == 0


def test_a_job_that_another_worker_holds_is_left_alone_until_that_worker_dies(tenant):
    jobs.wake("test.note", "hello")
    job = Job.objects.get(name="test.note")
    params = {k: v for k, v in connection.get_connection_params().items() if k != "cursor_factory"}
    with psycopg.connect(**params) as other:
        other.execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [f"job {job.pk}"])
        app.tasks["test.note"].run(job.pk)
        assert Job.objects.filter(pk=job.pk).exists()
        connection.cursor().execute("SELECT pg_terminate_backend(%s, 5000)", [other.info.backend_pid])
        other.close()
    app.tasks["test.note"].run(job.pk)
    assert not Job.objects.filter(pk=job.pk).exists()


def test_a_failing_job_is_retried_later_and_then_given_up(tenant, work):
    jobs.wake("test.fail", "lost")
    for _ in range(jobs.ATTEMPTS):
        with pytest.raises(ValueError):
            work(only="test.", later=True)
        assert work(only="test.") == []
    assert work(only="test.", later=True) == ["test.fail"]
    assert AuditEntry.objects.filter(action="lost").count() == 1


def test_the_sweep_sends_due_and_forgotten_jobs_only(tenant, sent, django_assert_max_num_queries):
    Job.objects.all().delete()
    now = timezone.now()
    ago = lambda seconds: now - timedelta(seconds=seconds)  # noqa: E731
    for name, due_at, sent_at in [
        ("forgotten", ago(12), ago(12)),
        ("due", ago(1), None),
        ("just sent", ago(1), ago(1)),
        ("in a long queue", ago(200), ago(20)),
        ("later", ago(-60), None),
    ]:
        Job.objects.create(tenant=tenant, name="test.note", args=[name], due_at=due_at, sent_at=sent_at)
    with django_assert_max_num_queries(2):
        jobs.sweep()
    jobs.sweep()
    assert sent == ["forgotten", "due"]
