from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

import psycopg
import pytest
from celery.fixups.django import DjangoWorkerFixup
from celery.signals import task_postrun, task_prerun
from celery.utils.nodenames import gethostname
from django.db import connection
from django.utils import timezone
from django_tenants.utils import tenant_context

from accounts.models import AuditEntry
from config import processes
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


@pytest.fixture
def five_processes(monkeypatch):
    monkeypatch.setattr(processes, "_run_celery", lambda *arguments: None)
    processes.run_worker(["io"], processes=5, memory_mb=1000)
    Job.objects.all().delete()
    yield
    app.conf.worker_concurrency = None


@contextmanager
def another_process_holding(*locks):
    """It dies at the end of the block."""
    params = {k: v for k, v in connection.get_connection_params().items() if k != "cursor_factory"}
    with psycopg.connect(**params) as other:
        for lock in locks:
            other.execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [lock])
        yield
        connection.cursor().execute("SELECT pg_terminate_backend(%s, 5000)", [other.info.backend_pid])
        other.close()


def receive(text):
    """A worker gets the message for this note. True if the job ran."""
    job = Job.objects.get(args=[text])
    app.tasks["test.note"].apply([job.pk], throw=True)
    return not Job.objects.filter(pk=job.pk).exists()


def seats_of(tenant):
    return [f"seat {number} of {tenant.pk} at {gethostname()}" for number in range(2)]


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
    with another_process_holding(f"job {job.pk}"):
        app.tasks["test.note"].run(job.pk)
        assert Job.objects.filter(pk=job.pk).exists()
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


def test_a_tenant_with_slow_jobs_leaves_a_process_to_the_others(tenant, other_tenant, five_processes, sent):
    jobs.wake("test.note", "third")
    jobs.wake("test.note", "run", queue=jobs.Queue.LIVE)
    with tenant_context(other_tenant):
        jobs.wake("test.note", "neighbour")
    with another_process_holding(*seats_of(tenant)):
        assert [receive(text) for text in ("third", "run", "neighbour")] == [False, True, True]
    assert Job.objects.get(args=["third"]).attempts == 0
    jobs.sweep()
    assert sent == ["third"]
    assert receive("third")


def test_a_freed_seat_goes_to_the_job_that_has_waited_longest(tenant, five_processes, sent):
    slow, quick = seats_of(tenant)
    jobs.wake("test.note", "older")
    with another_process_holding(slow):
        with another_process_holding(quick):
            assert not receive("older")
        jobs.wake("test.note", "newer")
        assert not receive("newer")
        assert sent == ["older"]
        assert receive("older")
        assert sent == ["older", "newer"]
        assert receive("newer")


def test_a_sweep_sends_only_part_of_one_tenants_backlog(tenant, other_tenant, sent):
    Job.objects.all().delete()
    owners = [tenant] * (jobs.MOST_PER_SWEEP + 10) + [other_tenant]
    due = timezone.now() - timedelta(seconds=1)
    Job.objects.bulk_create(Job(tenant=each, args=[each.pk], due_at=due) for each in owners)
    jobs.sweep()
    assert (sent.count(tenant.pk), sent.count(other_tenant.pk)) == (jobs.MOST_PER_SWEEP, 1)


def test_a_worker_keeps_its_connection_between_tasks_until_it_breaks(db):
    celery, task = DjangoWorkerFixup(app), app.tasks["test.note"]

    def server_process():
        celery.on_task_prerun(task)
        task_prerun.send(task, task=task)
        found = connection.cursor().execute("SELECT pg_backend_pid()").fetchone()[0]
        celery.on_task_postrun(task)
        task_postrun.send(task, task=task, state="SUCCESS")
        return found

    # A thread has a connection of its own, outside the test's transaction.
    with ThreadPoolExecutor(1) as worker:
        first, second = (worker.submit(server_process).result() for _ in range(2))
        connection.cursor().execute("SELECT pg_terminate_backend(%s, 5000)", [second])
        third = worker.submit(server_process).result()
        worker.submit(lambda: connection.close()).result()
    assert first == second != third
