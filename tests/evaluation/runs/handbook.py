"""A small product whose questions keyword search answers at rank 1."""

from evaluation.runs.models import Run
from tests.fixtures.questions import add_question

PRICE = "Der Basistarif kostet monatlich 49 Euro und umfasst drei Benutzer."
RETURNS = "Eine Rücksendung ist innerhalb von dreißig Kalendertagen möglich."
DOCUMENTS = {"preise.md": f"Unsere Tarife. {PRICE}", "retouren.md": RETURNS}


def add_questions(product):
    add_question(
        product,
        "Was kostet der Basistarif?",
        {"document": "preise.md", "quote": PRICE},
        id="price",
        tags=["geld"],
    )
    add_question(
        product,
        "Wann ist eine Rücksendung möglich?",
        {"document": "retouren.md", "quote": RETURNS},
        id="returns",
    )


def numbered_questions(product, count):
    """Questions q0, q1, … and the rankings that answer each at rank 1."""
    for i in range(count):
        add_question(product, f"Frage {i}?", {"document": f"d{i}"}, id=f"q{i}")
    return {f"q{i}": [f"d{i}"] for i in range(count)}


def newest_run():
    return Run.objects.latest("created_at")


def start(api, **body):
    return api.post("/admin/evaluation/run", json=body)


def latest(api):
    return api.get("/admin/evaluation/latest").json()


def status(api, run_id):
    return api.get(f"/admin/evaluation/status/{run_id}").json()


def results(api, run_id, query=""):
    return api.get(f"/api/v1/runs/{run_id}/results?{query}").json()["results"]
