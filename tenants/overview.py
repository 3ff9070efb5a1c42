"""All tenants at a glance, from the public schema alone."""

from django.db.models import Case, Count, Max, Q, QuerySet, Sum, Value, When

from tenants.models import Tenant

FILTERS = {
    "critical": Q(alert_level="critical"),
    "warning": Q(alert_level="warning"),
    "stale": Q(stale_products__gt=0),
    "inactive": ~Q(state=Tenant.State.READY),
}


def overview() -> QuerySet[Tenant]:
    """Each tenant with its usage and its products' worst state, the most urgent first."""
    levels = ["critical", "warning", "ok"]
    counts = {level: Count("product_states", filter=Q(product_states__alert_level=level)) for level in levels}
    worst = Case(*(When(**{f"{level}__gt": 0}, then=Value(level)) for level in levels), default=Value(""))
    urgency = Case(*(When(condition, then=place) for place, condition in enumerate(FILTERS.values())))
    return (
        Tenant.objects.select_related("usage")
        .annotate(**counts)
        .annotate(
            alert_level=worst,
            stale_products=Count("product_states", filter=Q(product_states__stale=True)),
            last_run_at=Max("product_states__last_run_at"),
            last_failure_at=Max("product_states__last_failure_at"),
            runs=Sum("product_states__run_count", default=0),
            failures=Sum("product_states__failure_count", default=0),
        )
        .order_by(urgency.asc(nulls_last=True), "name", "pk")
    )


def totals() -> dict[str, int]:
    """How many tenants there are, and how many pass each filter."""
    counts = {f"{name}_count": Count("pk", filter=condition) for name, condition in FILTERS.items()}
    return overview().aggregate(all_count=Count("pk"), **counts)
