"""Import and export through the API."""

import io
import json
import random
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pipelines.products import create_product
from questions.models import Question
from questions.versions import freeze

QUESTIONS = "/api/v1/products/handbook/questions"
PRICES = "Der Tarif Basis kostet 49 Euro im Monat. Die Frist beträgt 30 Tage ab dem Kauf."


def send(api, content, url=QUESTIONS, **extra):
    file = SimpleUploadedFile("questions", content.encode() if isinstance(content, str) else content)
    return api.post(f"{url}/import", {"file": file, **extra})


def counts(reply):
    assert reply.status_code == 200, reply.json()
    return tuple(reply.json()[name] for name in ("created", "updated", "unchanged"))


def stored(product):
    return [question.spec().to_json() for question in product.questions.order_by("pk")]


def test_importing_twice_changes_nothing_although_names_and_quotes_are_rewritten(api, product, upload):
    upload(product, {"Preisliste.md": PRICES})
    file = "Frage;Dokument;Zitat\nWas kostet Basis?;preisliste;49 euro\nOhne Beleg?;;"
    assert counts(send(api, file)) == (2, 0, 0)
    assert counts(send(api, file)) == (0, 0, 2)
    (piece,) = stored(product)[0]["evidence"]
    assert (piece["document"], piece["quote"]) == (
        "Preisliste.md",
        "Der Tarif Basis kostet 49 Euro im Monat.",
    )


def test_a_file_that_came_before_its_documents_is_unchanged_after_them(api, product, upload, work):
    file = "Frage;Dokument;Zitat\nWas kostet Basis?;preisliste;49 euro"
    send(api, file)
    upload(product, {"Preisliste.md": PRICES})
    assert counts(send(api, file)) == (0, 0, 1)
    assert stored(product)[0]["evidence"][0]["document"] == "Preisliste.md"


def test_one_bad_row_saves_nothing_and_every_error_is_listed(api, product, upload):
    upload(product, {"a.md": PRICES, "a.txt": "Etwas anderes."})
    reply = send(
        api, "Frage;Dokument;Zitat;Seite\nGut?;a.md;;\nPreis?;a.md;kostet 59 Euro;\nWo?;a;;\nWer?;a.md;;x"
    )
    assert reply.status_code == 400
    assert [(each["row"], each["column"]) for each in reply.json()["errors"]] == [
        (3, "Zitat"),
        (4, "Dokument"),
        (5, "Seite"),
    ]
    assert "Row 3" in reply.json()["detail"]
    assert not Question.objects.exists()


def test_a_dry_run_tells_what_would_change_and_saves_nothing(api, product, make_question):
    make_question(product, "Alt?", id="1")
    reply = send(api, "id,question\n1,Neu?\n2,Noch eine?", dry_run="true")
    assert counts(reply) == (1, 1, 0)
    assert reply.json()["rows"][0] == {
        "row": 2,
        "id": "1",
        "action": "updated",
        "changes": {"question": ["Alt?", "Neu?"]},
    }
    assert [each["id"] for each in reply.json()["questions"]] == ["1", "2"]
    assert [each["question"] for each in stored(product)] == ["Alt?"]


def test_absent_columns_keep_their_values_also_within_evidence(api, product, make_question):
    evidence = [{"document": "a.pdf", "quote": "x", "grade": 2}, {"chunk_id": "c1", "quote": "y"}]
    make_question(product, "Was?", *evidence, id="1", tags=["t"], active=False, reference_answer="Das")
    before = stored(product)[0]
    assert counts(send(api, "Frage;Dokument\nWas?;a.pdf")) == (0, 0, 1)
    assert counts(send(api, '{"id": "1", "soru": "Was?", "dogru_chunk_id": "c1"}')) == (0, 0, 1)
    assert counts(send(api, "id;Antwort;Aktiv\n1;;")) == (0, 1, 0)
    assert stored(product) == [before | {"reference_answer": None}]
    assert counts(send(api, "id;Dokument\n1;b.pdf")) == (0, 1, 0)
    assert [(p["document"], p["quote"]) for p in stored(product)[0]["evidence"]] == [
        ("b.pdf", None),
        (None, "y"),
    ]


def test_importing_the_sheet_again_keeps_evidence_from_the_queue(api, product, make_question):
    make_question(product, "Was?", {"document": "a.pdf", "quote": "x"}, id="1")
    assert counts(send(api, "Frage;Dokument;Zitat\nWas?;;\nNeu?;;")) == (1, 0, 1)
    assert counts(send(api, "id;Frage;Dokument;Zitat\n1;Was?;;")) == (0, 1, 0)
    assert stored(product)[0]["evidence"] == []


def test_a_row_without_an_id_that_fits_two_questions_is_refused(api, product, make_question):
    make_question(product, "Was?", id="1"), make_question(product, "Was?", id="2")
    assert "id column" in send(api, "Frage\nwas?").json()["detail"]


def test_columns_can_be_assigned(api, product):
    file = "Anliegen;Soll;Notiz\nWas?;Das;egal"
    assert send(api, file).json()["columns"] == {"Anliegen": None, "Soll": None, "Notiz": None}
    reply = send(api, file, columns=json.dumps({"Anliegen": "question", "Soll": "reference_answer"}))
    assert reply.json()["warnings"][0]["column"] == "Notiz"
    assert stored(product)[0]["reference_answer"] == "Das"
    assert send(api, file, columns="[").status_code == 400


def test_limits_and_quota_refuse_the_whole_file(api, product, tenant, monkeypatch):
    tenant.max_questions = 1
    tenant.save()
    assert send(api, "Frage\nA\nB").status_code == 413
    monkeypatch.setattr("questions.readers.entries.MAX_QUESTIONS", 1)
    assert "more than 1 questions" in send(api, "Frage\nA\nB").json()["detail"]
    monkeypatch.setattr("questions.importing.MAX_FILE_BYTES", 3)
    assert send(api, "Frage\nA").status_code == 413
    assert not Question.objects.exists()


def test_an_import_makes_the_same_number_of_queries_for_more_rows(api, product, upload):
    upload(product, {"a.md": PRICES})

    def queries(rows):
        file = "Frage;Dokument;Zitat\n" + "".join(f"{rows} {n}?;a;49 Euro\n" for n in range(rows))
        with CaptureQueriesContext(connection) as captured:
            assert counts(send(api, file)) == (rows, 0, 0)
        return len(captured)

    queries(1)
    assert queries(2) == queries(200)


AWKWARD = [
    *(
        "=1+1",
        "+49 30",
        "-5 Grad?",
        "@alle",
        "'=schon geschützt",
        "''+x",
        "'",
        "007",
        "1.10",
        "TRUE",
        "n/a",
        "nan",
    ),
    *(
        'ğİß; "zitiert", | a',
        "zwei\nZeilen",
        "a\tb",
        "['a', 'b']",
        '["x"]',
        "[]",
        "[1]",
        "a.pdf; b.pdf",
        "question",
    ),
    *(
        "<r>x</r>",
        "<b>&amp;",
        "_x0041_",
        "a\x01b\x1fc",
        "a\u2028b\x85c",
        "😀",
        "a\ufffeb",
        "x" * 90,
        "http://a.example",
    ),
]


@pytest.mark.parametrize("kind", ["jsonl", "csv", "xlsx"])
def test_an_export_comes_back_identical(api, actor, product, make_question, kind):
    chance = random.Random(1)
    for number, text in enumerate(AWKWARD):
        evidence = [{"document": text, "quote": text, "chunk_id": text, "page": 2, "grade": 0}] + [
            {chance.choice(["document", "quote", "chunk_id"]): f"{chance.choice(AWKWARD)}{n}"}
            for n in range(10)
        ]
        make_question(
            product,
            text,
            *evidence[: (11, 1, 0)[number % 3]],
            id=text.replace("\n", " "),
            reference_answer=chance.choice([text, None]),
            tags=[text, chance.choice(AWKWARD)][: chance.randrange(3)],
            active=chance.random() < 0.5,
            answerable=chance.random() < 0.5,
            record=chance.choice([None, {text: [1.5, None, text]}]),
        )
        make_question(product, f"{text}?", evidence[0], tags=[text], reference_answer=text)
    file = api.get(f"{QUESTIONS}.{kind}").content
    assert counts(send(api, file)) == (0, 0, 2 * len(AWKWARD))
    other = create_product(actor, "other", "Other", "tr")
    assert counts(send(api, file, "/api/v1/products/other/questions")) == (2 * len(AWKWARD), 0, 0)
    assert stored(other) == stored(product)


def test_a_question_whose_quote_is_gone_still_comes_back_from_its_export(api, product, upload, make_question):
    upload(product, {"a.md": PRICES})
    make_question(product, "Preis?", {"document": "a.md", "quote": "49 Euro"})
    upload(product, {"a.md": PRICES.replace("49", "59")})
    assert counts(send(api, api.get(f"{QUESTIONS}.csv").content)) == (0, 0, 1)
    assert Question.objects.get().evidence_missing


def test_no_exported_cell_is_a_formula(api, product, make_question):
    make_question(product, "=1+1")
    assert ',"\'=1+1",' in api.get(f"{QUESTIONS}.csv").content.decode()
    archive = zipfile.ZipFile(io.BytesIO(api.get(f"{QUESTIONS}.xlsx").content))
    assert b"<t>=1+1</t>" in archive.read("xl/sharedStrings.xml")
    assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")


def test_beir_files_with_qrels(api, product, datasets):
    qrels = SimpleUploadedFile("test.tsv", (datasets / "scifact/qrels/test.tsv").read_bytes())
    assert counts(send(api, (datasets / "scifact/queries.jsonl").read_bytes(), qrels=qrels)) == (300, 0, 0)
    assert sum(len(each["evidence"]) for each in stored(product)) == 339


def test_a_dry_run_asked_for_in_the_address_saves_nothing(api, product):
    file = SimpleUploadedFile("questions.csv", b"Frage\nWas?")
    assert counts(api.post(f"{QUESTIONS}/import?dry_run=true", {"file": file})) == (1, 0, 0)
    assert not Question.objects.exists()


def test_evidence_given_twice_is_one_piece_with_the_higher_grade(api, product):
    file = "Frage;Dokument;Zitat;grade\nWas?;a;;1\nWas?;b;So ist es;1\nWas?;a;;2\nWas?;b;so  IST es;0"
    assert counts(send(api, file)) == (1, 0, 0)
    assert counts(send(api, file)) == (0, 0, 1)
    pieces = [(p["document"], p["quote"], p["grade"]) for p in stored(product)[0]["evidence"]]
    assert pieces == [("a", None, 2), ("b", "So ist es", 1)]


def test_two_names_that_turn_out_to_be_one_document_count_once(product, upload, make_question, work):
    question = make_question(product, "Was?", {"document": "preise"}, {"document": "Preise.md", "grade": 2})
    given = question.spec()
    upload(product, {"Preise.md": PRICES})
    work(only="questions.")
    assert [(p["document"], p["grade"]) for p in stored(product)[0]["evidence"]] == [("Preise.md", 2)]
    assert freeze(product, [given])[0].evidence == stored(product)[0]["evidence"]


def test_a_file_without_quotes_has_the_stored_quote_checked_when_it_raises_the_grade(
    api, product, upload, make_question
):
    upload(product, {"a.md": PRICES})
    for key, quote in [("right", "Der Tarif Basis kostet 49 Euro im Monat."), ("wrong", "59 Euro")]:
        make_question(product, f"{key}?", {"document": "a.md", "quote": quote, "grade": 0}, id=key)
    assert "does not occur in" in send(api, "id,question,document,grade\nwrong,wrong?,a.md,1").text
    assert counts(send(api, "id,question,document,grade\nright,right?,a.md,1")) == (0, 1, 0)
    [piece] = api.get(f"{QUESTIONS}/right").json()["evidence"]
    assert (piece["quote"], piece["grade"]) == ("Der Tarif Basis kostet 49 Euro im Monat.", 1)
