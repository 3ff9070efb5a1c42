"""Lays out one figure over a product's runs. Positions are percentages, so the SVG fits any width."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from evaluation.runs.models import Run


@dataclass(frozen=True)
class Reading:
    run: Run
    value: float
    interval: Sequence[float]
    level: str
    changes: Sequence[tuple[str, object]]
    """What changed before this run, each as an icon and its meaning."""


@dataclass(frozen=True)
class Point:
    reading: Reading
    x: str
    y: str
    y_low: str
    y_high: str


@dataclass(frozen=True)
class Line:
    y: str
    value: float
    level: str = ""


@dataclass(frozen=True)
class Chart:
    points: list[Point]
    ticks: list[Line]
    thresholds: list[Line]

    @property
    def segments(self) -> list[tuple[Point, Point]]:
        return list(pairwise(self.points))


def lay_out(readings: Sequence[Reading], thresholds: Mapping[str, float]) -> Chart:
    """The axis takes in every interval and threshold, in steps of 0.1 or 0.2."""
    shown = [*thresholds.values(), *(bound for reading in readings for bound in reading.interval)]
    step = 0.1 if max(shown) - min(shown) <= 0.5 else 0.2
    first = math.floor(min(shown) / step + 1e-9)
    last = max(math.ceil(max(shown) / step - 1e-9), first + 1)

    def y(value: float) -> str:
        return f"{100 * (last - value / step) / (last - first):.2f}%"

    return Chart(
        points=[
            Point(
                reading,
                f"{100 * (index + 0.5) / len(readings):.2f}%",
                y(reading.value),
                *map(y, reading.interval),
            )
            for index, reading in enumerate(readings)
        ],
        ticks=[Line(y(tick * step), tick * step) for tick in range(first, last + 1)],
        thresholds=[Line(y(value), value, level) for level, value in thresholds.items()],
    )
