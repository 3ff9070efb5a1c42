import asyncio
import io
from types import SimpleNamespace

import numpy as np
import pytest
from avs_eval_client import cli, local
from avs_eval_client.errors import ClientError
from avs_eval_client.replies import to_result

QUESTIONS = [{"id": "q1", "question": "Wann?"}, {"id": "q2", "question": "Wo?"}]


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_the_turkish_shape_is_understood():
    reply = {"chunks": [{"id": 7, "text": "İade 14 gün"}], "cevap": "14 gün"}
    assert to_result(reply) == {
        "retrieved": [{"chunk_id": "7", "text": "İade 14 gün"}],
        "answer": "14 gün",
    }


def test_our_own_shape_passes_through():
    reply = {
        "retrieved": [{"document": "a.pdf", "chunk_id": "c", "text": "t", "score": 0.5}],
        "answer": "",
        "tool_calls": [{"name": "refund", "arguments": {"order": 1}}],
    }
    assert to_result(reply) == reply


def test_bare_lists_and_numpy_scores_are_understood():
    assert to_result(["a", {"text": "b", "score": np.float32(0.5)}]) == {
        "retrieved": [{"text": "a"}, {"text": "b", "score": 0.5}]
    }
    assert to_result({"chunks": []}) == {"retrieved": []}


@pytest.mark.parametrize(
    "reply", [None, "text", {"hits": []}, [{"body": "x"}], [3], {"chunks": [], "cevap": 3}]
)
def test_an_unknown_shape_is_an_error_and_not_a_miss(reply):
    with pytest.raises(TypeError):
        to_result(reply)


@pytest.mark.parametrize("workers", [1, 3])
def test_an_exception_costs_one_question_and_its_text_stays_here(workers, capsys):
    def answer(question):
        if question == "Wann?":
            raise ConnectionError("key=secret")
        return ["Hier"]

    results = local.ask_all(answer, QUESTIONS, workers)
    assert results[1].pop("seconds") > 0
    assert results == [
        {"question_id": "q1", "retrieved": [], "error": "ConnectionError"},
        {"question_id": "q2", "retrieved": [{"text": "Hier"}]},
    ]
    assert "key=secret" in capsys.readouterr().err


@pytest.mark.parametrize("target", ["echo_bot:ask", "echo_bot.py:ask", "echo_bot:ask_later"])
def test_functions_load_by_module_or_file(target, tmp_path):
    source = "def ask(q): return [q]\nasync def ask_later(q): return [q]\n"
    (tmp_path / "echo_bot.py").write_text(source)
    assert local.load(target)("Wo?") == ["Wo?"]


@pytest.mark.parametrize("target", ["absent:ask", "json:absent", "json", "absent.py:ask", "a b"])
def test_a_wrong_target_is_named(target):
    with pytest.raises(ClientError, match=target):
        local.load(target)


def test_characters_that_the_service_refuses_become_spaces():
    assert to_result({"chunks": ["a\0b"], "cevap": "c\ud800d"}) == {
        "retrieved": [{"text": "a b"}],
        "answer": "c d",
    }


def test_an_asynchronous_function_that_exits_is_an_error(tmp_path):
    (tmp_path / "quitter.py").write_text("async def ask(q): raise SystemExit(0)")
    results = local.ask_all(local.load("quitter.py:ask"), QUESTIONS, 1)
    assert [result["error"] for result in results] == ["RuntimeError"] * 2


@pytest.fixture
def main(monkeypatch):
    monkeypatch.setenv("AVS_EVAL_TOKEN", "token")
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return lambda *arguments: cli.main([*arguments, "--url", "unused", "--product", "shop"])


def test_a_cancelled_task_is_no_verdict(main, monkeypatch):
    def load(target):
        raise asyncio.CancelledError

    monkeypatch.setattr(local, "load", load)
    monkeypatch.setattr(cli, "Service", lambda *_: None)
    assert main("submit", "bot:ask") == 2


def test_a_log_that_lacks_turkish_letters_keeps_the_verdict(main, monkeypatch):
    report = '{"url": "", "comparison": {"verdict": "pass", "reasons": [], "cause": "değişim.pdf"}}'
    service = SimpleNamespace(
        start=lambda request: {"run_id": "1"},
        status=lambda run_id: {"status": "completed", "progress": {"done": 1, "total": 1}},
        report=lambda *_: report.encode(),
    )
    monkeypatch.setattr(cli, "Service", lambda *_: service)
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main("run") == 0
