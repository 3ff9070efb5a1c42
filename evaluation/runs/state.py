"""What the live runs say about a product."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery

from documents.changing import lock_if_present
from documents.models import Product
from evaluation.runs.models import RETRIEVING, Run, Status
from evaluation.scoring import levels
from graders.editing import thresholds_of
from pipelines.models import Pipeline
from settings_app.models import TenantSettings
from tenants.context import current_tenant
from tenants.jobs import wake
from tenants.models import ProductState

TREND_LENGTH = 20


@dataclass(frozen=True)
class State:
    run: Run | None
    """The newest published live run."""
    alert_level: str | None
    """Under today's thresholds. None until something has been measured."""
    stale: bool
    last_failure: Run | None
    """The newest failed live run, unless one has been published since."""
    active_run: Run | None
    graded_run: Run | None = None
    failing_graders: tuple[str, ...] = ()


def published() -> QuerySet[Run]:
    """The runs that speak for their products, newest first."""
    runs = Run.objects.filter(live=True, published_at__isnull=False, scored_count__gt=0)
    return runs.order_by("-published_at")


def graded() -> QuerySet[Run]:
    """The live runs with graders' figures, newest first. Their questions may have had no evidence."""
    runs = Run.objects.filter(live=True, status=Status.COMPLETED).exclude(grader_metrics={})
    return runs.order_by("-published_at")


def trend(product: Product, limit: int = TREND_LENGTH) -> list[Run]:
    """The newest published live runs, oldest first."""
    return list(published().filter(product=product)[:limit])[::-1]


def product_state(product: Product) -> State:
    return product_states([product])[product.pk]


def product_states(products: Sequence[Product]) -> dict[int, State]:
    """By product id, in four queries however many products there are."""
    newest = {
        "run": published(),
        "graded": graded(),
        "failed": Run.objects.filter(live=True, status=Status.FAILED).order_by("-finished_at"),
        "active": Run.objects.filter(holds_slot=True, status__in=RETRIEVING),
    }
    rows: list[Any] = list(
        Product.objects.filter(pk__in=[product.pk for product in products]).values(
            "pk",
            "corpus_version",
            live_pipeline=_first(Pipeline.objects.filter(live=True)),
            **{name: _first(runs) for name, runs in newest.items()},
        )
    )
    runs = Run.objects.in_bulk({row[name] for row in rows for name in newest} - {None})
    thresholds = TenantSettings.load().thresholds
    grader_limits = thresholds_of([row["pk"] for row in rows if row["graded"]])
    return {
        row["pk"]: _state(
            row,
            thresholds,
            grader_limits.get(row["pk"], {}),
            **{name: runs.get(row[name]) for name in newest},
        )
        for row in rows
    }


@transaction.atomic(savepoint=False)
def publish_state(product: Product) -> None:
    """Copy the product's state to the public table, and have alerts look at it."""
    # Locked, so that of two concurrent copies the later one has seen the earlier one's changes.
    locked = lock_if_present(product.pk)
    if locked is None:
        return
    state = product_state(locked)
    metrics = state.run.metrics if state.run else {}
    values = {
        "name": locked.name,
        "alert_level": state.alert_level or "",
        "recall_at_5": metrics.get("recall_at_5"),
        "mrr": metrics.get("mrr"),
        "stale": state.stale,
        "last_run_at": state.run.published_at if state.run else None,
        "last_failure_at": state.last_failure.finished_at if state.last_failure else None,
    }
    ProductState.objects.bulk_create(
        [ProductState(tenant=current_tenant(), product=locked.slug, **values)],
        update_conflicts=True,
        unique_fields=["tenant", "product"],
        update_fields=list(values),
    )
    wake("alerts.notice", product.pk)


def _first(rows: QuerySet[Any]) -> Subquery:
    return Subquery(rows.filter(product=OuterRef("pk")).values("pk")[:1])


def _state(
    product: dict[str, Any],
    thresholds: levels.Thresholds,
    grader_limits: Mapping[str, float],
    *,
    run: Run | None,
    graded: Run | None,
    failed: Run | None,
    active: Run | None,
) -> State:
    successes = [each.published_at for each in (run, graded) if each and each.published_at]
    if failed and failed.finished_at and any(at > failed.finished_at for at in successes):
        failed = None
    outdated = run is not None and (
        run.corpus_version < product["corpus_version"] or run.pipeline_id != product["live_pipeline"]
    )
    failing = tuple(
        slug
        for slug, figures in (graded.grader_metrics if graded else {}).items()
        if levels.exceeds(figures.get("alert_rate"), grader_limits.get(slug))
    )
    found = [levels.alert_level(run.metrics, thresholds)] if run else []
    if failing:
        found.append(levels.WARNING)
    return State(
        run=run,
        alert_level=levels.worst(found) if run or graded else None,
        stale=outdated or failed is not None,
        last_failure=failed,
        active_run=active,
        graded_run=graded,
        failing_graders=failing,
    )
