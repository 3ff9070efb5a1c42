"""Alert levels: a figure below its threshold alerts, and the worst level wins."""

from collections.abc import Iterable, Mapping

OK, WARNING, CRITICAL = LEVELS = ("ok", "warning", "critical")

Thresholds = Mapping[str, Mapping[str, float]]
"""By metric, then by level: {"mrr": {"warning": 0.6, "critical": 0.4}}."""

# A mean that equals its threshold on paper may come out a rounding error below it.
_ROUNDING = 1e-9


def metric_level(value: float, limits: Mapping[str, float]) -> str:
    for level in (CRITICAL, WARNING):
        if value < limits[level] - _ROUNDING:
            return level
    return OK


def digits_to_show(value: float, limits: Mapping[str, float]) -> int:
    """0.846 is below a threshold of 0.85, and must not be shown as equal to it."""
    level = metric_level(value, limits)
    return next((digits for digits in (2, 3) if metric_level(round(value, digits), limits) == level), 4)


def worst(levels: Iterable[str]) -> str:
    return max(levels, key=LEVELS.index, default=OK)


def alert_level(metrics: Mapping[str, float], thresholds: Thresholds) -> str:
    return worst(
        metric_level(metrics[name], limits) for name, limits in thresholds.items() if name in metrics
    )


def exceeds(failure_rate: float | None, limit: float | None) -> bool:
    """Whether a grader fails more answers than it may. Most graders have no limit."""
    return failure_rate is not None and limit is not None and failure_rate > limit + _ROUNDING
