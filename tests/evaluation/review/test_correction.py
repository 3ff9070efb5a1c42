import numpy as np
import pytest

from evaluation.grading.ragtruth import read_ragtruth
from evaluation.review.correction import Confusion, correct

NONE = Confusion(0, 0, 0, 0)


def test_own_labels_weight_each_verdict_by_its_share():
    labels = Confusion(caught=8, missed=3, false_alarms=2, cleared=27)
    corrected = correct(50, 150, labels, labels)
    assert (corrected.method, corrected.rate) == ("same_run", pytest.approx(0.25 * 0.8 + 0.75 * 0.1))


def test_labels_from_other_runs_take_rogan_gladen_and_stay_within_bounds():
    labels = Confusion(caught=40, missed=10, false_alarms=5, cleared=45)
    corrected = correct(31, 69, NONE, labels)
    assert (corrected.method, corrected.rate) == ("rogan_gladen", pytest.approx(0.3))
    assert correct(0, 100, NONE, labels).rate == correct(0, 100, NONE, labels).interval[0] == 0


def test_the_interval_reflects_both_samples():
    def width(answers, labels):
        low, high = correct(
            3 * answers, 7 * answers, NONE, Confusion(9 * labels, labels, labels, 9 * labels)
        ).interval
        return high - low

    assert width(100, 100) < min(width(10, 100), width(100, 5))


@pytest.mark.parametrize(
    "labels", [NONE, Confusion(26, 24, 24, 26), Confusion(5, 45, 45, 5), Confusion(0, 0, 0, 99)]
)
def test_a_judge_that_is_no_better_than_chance_is_not_corrected(labels):
    assert correct(30, 70, labels, labels) is None


@pytest.mark.parametrize(("catches", "clears"), [(0.9, 0.9), (0.7, 0.95), (0.95, 0.75)])
@pytest.mark.parametrize("own_labels", [True, False])
def test_the_interval_covers_ragtruths_true_rate(datasets, catches, clears, own_labels):
    """Runs of 400 answers, with 15% of them labelled or else 100 others. `pytest -s` prints the figures."""
    truth = np.array(
        [each.hallucinated for each in read_ragtruth(datasets / "ragtruth" / "ragtruth_qa.jsonl")]
    )
    generator, covered = np.random.default_rng(5), []
    for _ in range(1000):
        people = generator.choice(truth, 500)
        judge = generator.random(500) < np.where(people, catches, 1 - clears)
        labelled = slice(0, 60) if own_labels else slice(400, 500)
        labels = Confusion.of(zip(people[labelled].tolist(), judge[labelled].tolist(), strict=True))
        failed = int(judge[:400].sum())
        if corrected := correct(failed, 400 - failed, labels if own_labels else NONE, labels):
            covered.append(corrected.interval[0] <= truth.mean() <= corrected.interval[1])
    print(f"\n{catches=} {clears=} {own_labels=}: covered {sum(covered)} of {len(covered)}")
    assert len(covered) > 950
    assert np.mean(covered) >= 0.93
