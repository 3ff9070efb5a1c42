import os
import random
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
import pytrec_eval

from evaluation.scoring.assessment import assess
from evaluation.scoring.levels import alert_level
from evaluation.scoring.metrics import Credit, score, summarise
from pipelines.passages import Passage, Retrieval
from questions.spec import Evidence, QuestionSpec

TREC_NAMES = {
    "recall_at_5": "success_5",
    "evidence_recall_at_5": "recall_5",
    "precision_at_5": "P_5",
    "map_at_10": "map_cut_10",
    "ndcg_at_10": "ndcg_cut_10",
    "mrr": "recip_rank",
}
NO_DOCUMENTS = SimpleNamespace(searched=False, document=lambda name: None)
THRESHOLDS = {
    "recall_at_5": {"warning": 0.85, "critical": 0.7},
    "mrr": {"warning": 0.6, "critical": 0.4},
}


def scores_of(judged, ranking):
    evidence = tuple(Evidence(name, grade=grade) for name, grade in judged.items())
    retrieval = Retrieval(tuple(map(Passage, ranking)))
    return assess(QuestionSpec("q", "?", evidence), retrieval, NO_DOCUMENTS).scores


def generated(seed, count):
    rng = random.Random(seed)
    names = [f"d{i}" for i in range(25)]
    for _ in range(count):
        judged = {name: rng.randint(0, 3) for name in rng.sample(names, rng.randint(1, 14))}
        judged[rng.choice(names)] = 1
        yield judged, rng.sample(names, rng.randint(1, 10))


def rows(name):
    if not os.environ.get("AVS_DATASETS"):
        pytest.skip("AVS_DATASETS does not name the folder with trec_eval's test files")
    path = Path(os.environ["AVS_DATASETS"], "trec_eval", name)
    return [line.split() for line in path.read_text().splitlines() if line.strip()]


@pytest.mark.parametrize(
    ("qrels", "results", "output", "least_grade"),
    [
        ("qrels.test", "results.test", "out.test.aq", 1),
        ("qrels.test", "results.trunc", "out.test.aqc", 1),
        ("qrels.rel_level", "results.test", "out.test.aql", 2),
    ],
)
def test_metrics_equal_the_published_output_of_trec_eval(qrels, results, output, least_grade):
    judged, ranked = defaultdict(dict), defaultdict(list)
    for topic, _, name, grade in rows(qrels):
        judged[topic][name] = int(grade)
    for topic, _, name, _, value, *_ in rows(results):
        ranked[topic].append((float(value), name))
    published = {(row[0], row[1]): row[2] for row in rows(output)}
    assert len(judged) == 3
    for topic, grades in judged.items():
        ranking = [name for _, name in sorted(ranked[topic], reverse=True)]
        ours = scores_of({n: g for n, g in grades.items() if g >= least_grade}, ranking)
        # trec_eval's relevance level does not apply to nDCG, and its reciprocal rank has no cut.
        ours["ndcg_at_10"] = scores_of(grades, ranking)["ndcg_at_10"]
        theirs = {metric: float(published[name, topic]) for metric, name in TREC_NAMES.items()}
        theirs["mrr"] = theirs["mrr"] if theirs["mrr"] >= 0.1 else 0
        assert ours == pytest.approx(theirs, abs=5.1e-5)


def test_metrics_equal_pytrec_eval_on_generated_rankings():
    measures = {"success.5", "recall.5", "P.5", "map_cut.10", "ndcg_cut.10", "recip_rank"}
    for judged, ranking in generated(1, 400):
        run = {"q": {name: -float(rank) for rank, name in enumerate(ranking)}}
        theirs = pytrec_eval.RelevanceEvaluator({"q": judged}, measures).evaluate(run)["q"]
        expected = {metric: theirs[name] for metric, name in TREC_NAMES.items()}
        assert scores_of(judged, ranking) == pytest.approx(expected)


def test_metrics_equal_haystacks_evaluators_on_generated_rankings(monkeypatch):
    monkeypatch.setenv("HAYSTACK_TELEMETRY_ENABLED", "False")
    from haystack import Document
    from haystack.components import evaluators

    oracles = [
        ("recall_at_5", evaluators.DocumentRecallEvaluator(mode="single_hit"), 5),
        ("evidence_recall_at_5", evaluators.DocumentRecallEvaluator(mode="multi_hit"), 5),
        ("mrr", evaluators.DocumentMRREvaluator(), 10),
        ("ndcg_at_10", evaluators.DocumentNDCGEvaluator(), 10),
    ]
    for judged, ranking in generated(2, 100):
        # Haystack does not cut the ideal ranking at ten.
        relevant = dict([(name, grade) for name, grade in judged.items() if grade][:10])
        truth = [Document(id=name, content=name, score=grade) for name, grade in relevant.items()]
        ours = scores_of(relevant, ranking)
        for metric, oracle, depth in oracles:
            returned = [Document(id=name, content=name) for name in ranking[:depth]]
            theirs = oracle.run(ground_truth_documents=[truth], retrieved_documents=[returned])
            assert ours[metric] == pytest.approx(theirs["score"]), metric


def test_no_metric_leaves_the_unit_range_however_pieces_share_passages():
    rng = random.Random(4)
    for _ in range(2000):
        ranks = [None, *range(1, rng.randint(2, 11))]
        pieces = [Credit(rng.randint(1, 4), rng.choice(ranks)) for _ in range(rng.randint(1, 15))]
        scores = score(pieces)
        assert all(0 <= value <= 1 for value in scores.values())
        assert score(rng.sample(pieces, len(pieces))) == scores


def test_nothing_retrieved_counts_as_zero_and_nothing_scored_as_no_figure():
    means, _ = summarise([score([Credit(1, rank)]) for rank in (1, 1, 1, None)])
    assert (means["recall_at_5"], means["mrr"]) == (0.75, 0.75)
    assert summarise([]) == ({}, {})


def test_a_figure_equal_to_its_threshold_does_not_alert():
    means, intervals = summarise([score([Credit(1, rank)]) for rank in [1] * 17 + [None] * 3])
    assert alert_level(means, THRESHOLDS) == "ok"
    assert intervals["recall_at_5"] == pytest.approx((0.640, 0.948), abs=5e-4)
    assert alert_level({"mrr": 0.7 - 0.1 - 1e-16}, THRESHOLDS) == "ok"


@pytest.mark.parametrize(
    ("recall", "mrr", "level"),
    [(0.84, 0.9, "warning"), (0.7, 0.4, "warning"), (0.84, 0.39, "critical"), (0, 1, "critical")],
)
def test_the_worse_level_wins(recall, mrr, level):
    assert alert_level({"recall_at_5": recall, "mrr": mrr}, THRESHOLDS) == level
