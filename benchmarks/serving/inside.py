"""What the API does not offer. These run inside `avs-eval shell`, and print JSON."""

import json
import re
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import connection
from django.test import Client
from django.urls import URLResolver, get_resolver

from accounts.models import User
from documents.models import Document, Upload
from evaluation.alerts.models import Alert
from evaluation.comparison.models import Explanation
from evaluation.experiments.models import Experiment
from evaluation.runs.models import Result
from evaluation.runs.state import published
from graders.models import Grader
from pipelines.models import Pipeline
from questions.models import Question
from tenants.models import Tenant

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


def prepare(slug: str, runs: int) -> None:
    """Lift the rate limit, copy the oldest run until there are `runs`, and print a session and the paths."""
    Tenant.objects.filter(slug=slug).update(max_requests_per_minute=10**9)
    connection.set_tenant(Tenant.objects.get(slug=slug))  # type: ignore[attr-defined]
    _copy_oldest_run(runs - published().count())
    client = Client()
    client.force_login(User.objects.get())
    print(json.dumps({"session": client.session.session_key, "paths": _paths()}))


def storage(slug: str) -> None:
    """Print the bytes of the tenant's tables, with their indexes."""
    schema = Tenant.objects.get(slug=slug).schema_name
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables WHERE schemaname = %s",
            [schema],
        )
        print(json.dumps(dict(cursor.fetchall())))


def _copy_oldest_run(times: int) -> None:
    run = published().reverse()[0]
    source = run.pk
    columns = ", ".join(f'"{f.column}"' for f in Result._meta.concrete_fields if f.name not in ("id", "run"))
    table = Result._meta.db_table
    with connection.cursor() as cursor:
        for _ in range(times):
            run.pk, run._state.adding = uuid4(), True
            for name in ("created_at", "started_at", "published_at", "finished_at"):
                setattr(run, name, getattr(run, name) - timedelta(hours=1))
            run.save()
            Explanation.objects.create(run=run)
            cursor.execute(
                f"INSERT INTO {table} (run_id, {columns}) "
                f"SELECT %s, {columns} FROM {table} WHERE run_id = %s",
                [run.pk, source],
            )
        cursor.execute("ANALYZE")


def _paths() -> dict[str, str]:
    """Each route, with a path that names real objects where this tenant has them."""
    run, question = published()[0], Question.objects.all()[0]
    document, grader = Document.objects.all()[0], Grader.objects.all()[0]
    keys = {
        "documents": document.pk,
        "question": question.pk,
        "results": run.results.all()[0].pk,
        "uploads": Upload.objects.all()[0].pk,
        "products": run.product_id,
        "pipelines": Pipeline.objects.get(live=True).pk,
        "graders": grader.pk,
        "alerts": Alert.objects.all()[0].pk,
        "experiments": Experiment.objects.all()[0].pk,
        "users": User.objects.get().pk,
    }
    names = {
        "documents": document.name,
        "questions": question.key,
        "pipelines": "default",
        "graders": grader.slug,
    }
    fixed = {"run_id": run.pk, "product": run.product.slug}

    def fill(route: str) -> str:
        def value(found: re.Match[str]) -> str:
            collection = route[: found.start()].split("/")[-2]
            by_collection: dict[str, Any] = keys if found[0].startswith("<int:") else names
            return str(fixed.get(found[1]) or by_collection.get(collection) or run.product.slug)

        return PARAMETER.sub(value, route)

    return {route: fill(route) for route in _routes(get_resolver("config.urls"), "/") if "(" not in route}


def _routes(resolver: URLResolver, prefix: str) -> list[str]:
    routes = []
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern)
        routes += _routes(entry, route) if isinstance(entry, URLResolver) else [route]
    return routes
