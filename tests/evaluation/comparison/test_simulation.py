"""A small draw from `benchmarks.paired`, which has enough trials to judge each setting alone."""

import numpy as np
import pytest

from benchmarks.paired import coverage, draw, false_alarms, pair_up
from evaluation.comparison.conclusion import overall
from evaluation.experiments.recommendation import Entry, recommend
from evaluation.scoring import paired


@pytest.fixture(autouse=True)
def _few_resamples(monkeypatch):
    """A permutation test keeps its level with any number of draws."""
    monkeypatch.setattr(paired, "RESAMPLES", 199)


@pytest.mark.parametrize("count", [20, 100, 1000])
@pytest.mark.parametrize(("recalls", "redrawn"), [((0.6, 0.6), 1.0), ((0.95, 0.95), 0.1), ((0.95, 0.8), 0.1)])
def test_intervals_of_differences_cover_the_truth(count, recalls, redrawn):
    assert coverage(1200, count, recalls, redrawn) >= 0.93


def test_equal_systems_are_seldom_called_different():
    rates = [
        false_alarms(trials, count, recall, redrawn)
        for count, trials in [(20, 600), (100, 600), (1000, 100)]
        for recall, redrawn in [(0.6, 1.0), (0.95, 0.1)]
    ]
    assert np.mean(rates, axis=0).max() <= 0.06


def recommendations(trials, recalls):
    for live, *variants in draw(trials, 100, recalls, 1.0):
        entries = [Entry({"search": overall(pair_up(live, variant))}, 100, 500) for variant in variants]
        yield recommend(dict(enumerate(entries)), len(entries))


def test_the_best_of_many_equal_variants_is_seldom_recommended():
    assert sum(choice is not None for choice in recommendations(200, [0.7] * 9)) <= 0.05 * 200


def test_a_variant_that_is_really_better_is_recommended():
    assert list(recommendations(40, [0.6, 0.6, 0.6, 0.95, 0.6])).count(2) >= 38
