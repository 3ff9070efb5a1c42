"""The replies that clients ask for every second, each in one small query.

The query finds out only which runs are meant, and whether their rows have changed. Their JSON is kept.
"""

import json
from collections.abc import Sequence
from uuid import UUID

from django.db import connection
from django.utils.translation import get_language

from documents.corpus import has_pending_upload
from documents.models import Product
from evaluation.runs.describing import describe_run
from evaluation.runs.models import Run
from evaluation.runs.state import product_state
from tenants.context import current_tenant

_KEPT_RUNS = 10_000
_kept: dict[tuple[str, str | None, str], str] = {}

# PostgreSQL gives each version of a row its own transaction id and place.
_STAMP = "id::text || ' ' || xmin::text || ctid::text"
_PUBLISHED = f"""
    SELECT {_STAMP} AS stamp, corpus_version FROM runs_run
    WHERE product_id = product.id AND live AND published_at IS NOT NULL AND scored_count > 0
    ORDER BY published_at DESC
"""
_PRODUCT = "WHERE %(slug)s = '' OR product.slug = %(slug)s LIMIT 2"
_STATUS = f"SELECT {_STAMP} FROM runs_run WHERE id = %s"
_TREND = f"""
    SELECT array_to_string(ARRAY(SELECT stamp FROM ({_PUBLISHED} LIMIT %(limit)s) AS run), ';')
    FROM documents_product AS product {_PRODUCT}
"""
_LATEST = f"""
    SELECT run.stamp, state.alert_level,
        state.stale OR run.corpus_version < product.corpus_version
            OR EXISTS (SELECT FROM documents_upload WHERE product_id = product.id AND finished_at IS NULL),
        state.last_failure_at IS NOT NULL
    FROM documents_product AS product
    LEFT JOIN LATERAL ({_PUBLISHED} LIMIT 1) AS run ON true
    LEFT JOIN public.tenants_productstate AS state
        ON state.tenant_id = %(tenant)s AND state.product = product.slug
    {_PRODUCT}
"""


def status_json(run_id: UUID) -> str | None:
    with connection.cursor() as cursor:
        cursor.execute(_STATUS, [run_id])
        return next(iter(_encoded([stamp for (stamp,) in cursor.fetchall()])), None)


def trend_json(slug: str, limit: int) -> str | None:
    """None unless `slug`, which may be empty, picks out one product."""
    with connection.cursor() as cursor:
        cursor.execute(_TREND, {"slug": slug, "limit": limit})
        rows = cursor.fetchall()
    if len(rows) != 1:
        return None
    stamps = rows[0][0].split(";") if rows[0][0] else []
    return '{"runs":[' + ",".join(_encoded(stamps[::-1])) + "]}"


def latest_json(slug: str) -> str | None:
    """The usual case: one product, a published run and no failure since. `describe_latest` has the rest."""
    with connection.cursor() as cursor:
        cursor.execute(_LATEST, {"slug": slug, "tenant": current_tenant().pk})
        rows = cursor.fetchall()
    if len(rows) != 1:
        return None
    stamp, level, stale, failed = rows[0]
    if failed or not (stamp and level) or not (found := _encoded([stamp])):
        return None
    return json.dumps(_with_state(json.loads(found[0]), level, stale, None))


def describe_latest(product: Product) -> dict[str, object]:
    """Without a published run, this has only the product's state."""
    # A client that uploads, and then waits until `stale` is false, must not get the old figures.
    # In this order, an upload that ends in between is seen by one reading or the other.
    pending = has_pending_upload(product)
    state = product_state(product)
    failure = describe_run(state.last_failure) if state.last_failure else None
    run = describe_run(state.run) if state.run else {}
    return _with_state(run, state.alert_level, pending or state.stale, failure)


def _with_state(run: dict[str, object], level: str | None, stale: bool, failure: object) -> dict[str, object]:
    """A changed threshold applies to the product at once, while the run keeps the level that it had."""
    own = {"run_alert_level": run["alert_level"]} if run else {}
    return {**run, **own, "alert_level": level, "stale": stale, "last_failure": failure}


def _encoded(stamps: Sequence[str]) -> list[str]:
    schema, language = current_tenant().schema_name, get_language()
    found = {stamp: _kept.get((schema, language, stamp)) for stamp in stamps}
    if new := {stamp.partition(" ")[0]: stamp for stamp, text in found.items() if text is None}:
        if len(_kept) > _KEPT_RUNS:
            _kept.clear()
        for run in Run.objects.filter(pk__in=new).select_related("product"):
            stamp = new[str(run.pk)]
            found[stamp] = _kept[schema, language, stamp] = json.dumps(describe_run(run))
    return [text for text in found.values() if text]
