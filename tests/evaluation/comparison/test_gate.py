from dataclasses import replace

import pytest

from evaluation.comparison.gate import Figures, GraderFigures, Policy, Rule, decide
from evaluation.scoring.paired import Difference


def figures(recall=0.8, mrr=0.8, p_value=0.01, **changes):
    differences = {
        "recall_at_5": Difference(0.8, recall, (-1, 1), p_value),
        "mrr": Difference(0.8, mrr, (-1, 1), p_value),
    }
    return replace(Figures(40, baseline_scored=40, shared=40, differences=differences), **changes)


def graded(failed, judged=20, errors=0, **more):
    return figures(graders=[GraderFigures("tone", "Tone", failed, judged, errors, **more)])


def rising(p_value, old=0.1, new=0.5, compared=20, slug="tone", **more):
    rates = Difference(old, new, (-1, 1), p_value)
    return GraderFigures(slug, slug, round(20 * new), 20, 0, compared=compared, difference=rates, **more)


@pytest.mark.parametrize(
    ("given", "verdict", "rule"),
    [
        (figures(), "pass", Rule.HELD),
        (figures(recall=0.76), "pass", Rule.HELD),
        (figures(recall=0.759), "fail", Rule.DROP),
        (figures(recall=1, mrr=0.7), "fail", Rule.DROP),
        (figures(mrr=0.7, p_value=0.3), "fail", Rule.UNCERTAIN_DROP),
        (figures(critical=True), "fail", Rule.CRITICAL),
        (figures(scored=0), "inconclusive", Rule.RUN_UNSCORED),
        (figures(baseline_scored=0, shared=0), "inconclusive", Rule.BASELINE_UNSCORED),
        (figures(recall=0.1, shared=9), "inconclusive", Rule.TOO_FEW),
        (figures(recall=0.1, shared=10), "fail", Rule.DROP),
        (figures(critical=True, shared=9, scored=9), "inconclusive", Rule.TOO_FEW),
        (figures(critical=True, shared=0), "fail", Rule.CRITICAL),
        (Figures(scored=3), "pass", Rule.NO_BASELINE),
        (Figures(scored=3, critical=True), "fail", Rule.CRITICAL),
        (figures(grading_incomplete=True), "inconclusive", Rule.GRADING_INCOMPLETE),
        (figures(grading_incomplete=True, mrr=0.1), "fail", Rule.DROP),
        (Figures(0, graders=graded(2, threshold=0.1).graders), "pass", Rule.ANSWERS_ONLY),
        (replace(graded(2, threshold=0.1), scored=0), "inconclusive", Rule.RUN_UNSCORED),
        (replace(graded(2), scored=0), "inconclusive", Rule.RUN_UNSCORED),
        (graded(19), "pass", Rule.HELD),
        (graded(19, mostly_declined=True), "fail", Rule.MOSTLY_DECLINED),
        (graded(19, mostly_declined=True, threshold=1), "pass", Rule.HELD),
        (graded(0, judged=18, errors=2, too_many_errors=True), "pass", Rule.HELD),
        (graded(0, judged=9, errors=11), "inconclusive", Rule.GRADER_UNJUDGED),
        (figures(graders=[rising(0.03)]), "fail", Rule.GRADER_ROSE),
        (figures(graders=[rising(0.06)]), "pass", Rule.HELD),
        (figures(graders=[rising(0.03, old=0.9)]), "pass", Rule.HELD),
        (figures(graders=[rising(0.03, compared=9)]), "pass", Rule.HELD),
        (figures(graders=[rising(0.03, threshold=0.5)]), "pass", Rule.HELD),
        (figures(graders=[rising(0.03), rising(1, new=0.1, slug="other")]), "pass", Rule.HELD),
        (figures(graders=[rising(0.03), rising(1, old=0, new=0, slug="other")]), "fail", Rule.GRADER_ROSE),
        (graded(2, threshold=0.1), "pass", Rule.HELD),
        (graded(3, threshold=0.1), "fail", Rule.GRADER_ABOVE_THRESHOLD),
        (graded(0, errors=9, too_many_errors=True, threshold=0.1), "inconclusive", Rule.GRADER_UNJUDGED),
    ],
)
def test_the_worst_finding_decides(given, verdict, rule):
    decided, findings = decide(given, Policy())
    assert (decided, findings[0].rule) == (verdict, rule)


def test_significance_can_be_required():
    policy = Policy(require_significance=True)
    verdict, findings = decide(figures(recall=0.7, p_value=0.3), policy)
    assert (verdict, findings[0].rule) == ("pass", Rule.TOLERATED_DROP)
    assert decide(figures(recall=0.7), policy)[0] == "fail"
    assert decide(figures(critical=True, p_value=1), policy)[0] == "fail"


def test_the_ratio_can_be_changed():
    assert decide(figures(recall=0.7), Policy(ratio=0.8))[0] == "pass"
    assert decide(figures(recall=0.79), Policy(ratio=1))[0] == "fail"
