import json
import random
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from sklearn.metrics import cohen_kappa_score

from evaluation.grading.agreement import cohen_kappa
from tests.fixtures.claude import message


def measure(*arguments):
    output = StringIO()
    call_command("measure_judge", "acme", *map(str, arguments), stdout=output)
    return output.getvalue()


@pytest.fixture
def published(tmp_path):
    """Four answers in RAGTruth's published layout, and two that the command leaves out."""
    source = {"question": "When?", "passages": "passage 1:Monday.\n\npassage 2:Noon.\n\n"}
    sources = [
        {"source_id": "1", "task_type": "QA", "source_info": source},
        {"source_id": "2", "task_type": "Summary", "source_info": "Text"},
    ]
    answers = [("Monday", 0), ("Noon", 0), ("Friday", 1), ("Sunday", 1)]
    responses = [
        {"source_id": "1", "split": "test", "quality": "good", "response": text, "labels": [{}] * spans}
        for text, spans in answers
    ]
    responses += [responses[0] | {"split": "train"}, responses[0] | {"source_id": "2"}]
    for name, rows in (("source_info", sources), ("response", responses)):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path


def test_a_judge_is_measured_against_the_human_labels(product, claude, published):
    claude.respond = lambda call: (
        message({"reason": "No.", "verdict": "fail"}) if "Friday" in call.user else call.agree()
    )
    assert measure(published, "--estimate").startswith("4 answers. Estimated cost")
    assert claude.calls == []
    printed = measure(published)
    assert "Hallucinated answers failed: 1 of 2" in printed
    assert "Faithful answers passed: 2 of 2" in printed
    assert "kappa: 0.500" in printed
    assert claude.calls[0].user.count("<passage ") == 2


def test_measuring_names_a_missing_key_or_file(product, published):
    with pytest.raises(CommandError, match="no Anthropic API key"):
        measure(published)
    with pytest.raises(CommandError, match="cannot be read"):
        measure(published / "nothing")


def test_a_code_check_is_measured_without_a_key(product, datasets):
    path = datasets / "ragtruth" / "ragtruth_qa.jsonl"
    assert "Not judged: 0" in measure(path, "--grader", "grounded-values", "--limit", 20)


@pytest.mark.parametrize("seed", range(5))
def test_kappa_equals_scikit_learns(seed):
    generator = random.Random(seed)
    pairs = [(score, generator.choice([score, generator.randrange(6)])) for score in [*range(6)] * 10]
    assert cohen_kappa(pairs) == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))
    weighted = cohen_kappa_score(*zip(*pairs, strict=True), weights="quadratic")
    assert cohen_kappa(pairs, lambda a, b: (a - b) ** 2) == pytest.approx(weighted)
