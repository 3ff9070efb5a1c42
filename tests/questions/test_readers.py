"""Files as people and other tools save them."""

import datetime
import io
import json
import unicodedata
import zipfile
from pathlib import Path

import pytest
from xlsxwriter import Workbook

from documents.extraction.extracted import UnreadableError
from questions.exporting import template
from questions.readers.reading import read_questions
from questions.readers.sheets import read_sheets
from questions.spec import Evidence


def read(content, language="de", **options):
    reading = read_questions(content.encode() if isinstance(content, str) else content, language, **options)
    assert reading.errors == []
    return reading.entries


def errors(content, **options):
    reading = read_questions(content.encode() if isinstance(content, str) else content, "de", **options)
    return [(problem.row, problem.column, problem.message) for problem in reading.errors]


def workbook(rows, prepare=None):
    out = io.BytesIO()
    with Workbook(out, {"default_date_format": "dd.mm.yyyy"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        if prepare:
            prepare(book, sheet)
    return out.getvalue()


def ods(*rows):
    """A cell or row may be XML. A million empty rows follow, as LibreOffice writes them."""

    def cell(value):
        text = f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return value if str(value).startswith("<table:") else text

    def row(cells):
        return f"<table:table-row>{''.join(map(cell, cells))}</table:table-row>"

    content = "".join(each if isinstance(each, str) else row(each) for each in rows) + (
        '<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    names = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in {"office": "office", "table": "table", "text": "text", "draw": "drawing"}.items()
    )
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table {names} table:name="Tabelle1">{content}</table:table>')
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        'question,document,page,quote,answer\n"Wie, bitte?",a.pdf,3,So ist es.,So',
        "FRAGE;DOKUMENT;SEITE;ZITAT;ANTWORT\r\nWie, bitte?;a.pdf;3,0;So ist es.;So\r\n",
        "SORU\tBELGE\tSAYFA\tALINTI\tCEVAP\nWie, bitte?\ta.pdf\t3\tSo ist es.\tSo",
        "Kundenfrage;Quelldokument;Seite;Textstelle;Antwort\nWie, bitte?;a.pdf;3;So ist es.;So",
        "Müşteri sorusu;Kaynak belge;Sayfa;Alıntı;Cevap\nWie, bitte?;a.pdf;3;So ist es.;So",
        "soru|belge|sayfa|alıntı|cevap\nWie, bitte?|a.pdf|S. 3|So ist es.|So",
        "\ufeffsep=;\nFrage*;Dokument;Seite (optional);Zitat:;Antwort\nWie, bitte?;a.pdf;3;So ist es.;So",
        "Fragen\nThema:;Preise\n\n;Frage;Dokument;Seite;Zitat;Antwort\n;;;\n; Wie, bitte? "
        ";a.pdf;3;So ist es.;So\n;;",
        "Nr.;Frage;Dokument;Seite;Zitat;Antwort\n1;Wie, bitte?;a.pdf;3;So ist es.;So\n2;;;;;",
        '[{"Frage": "Wie, bitte?", "Dokument": "a.pdf", "Seite": "3", "Zitat": "So ist es.", '
        '"Antwort": "So"}]',
        '{"questions": [{"question": "Wie, bitte?", "answer": "So",'
        ' "evidence": [{"Dokument": "a.pdf", "page": 3.0, "quote": "So ist es."}]}]}',
        '{"question": ["Wie, bitte?"], "document": ["a.pdf"], "page": [3], "quote": ["So ist es."], '
        '"answer": ["So"]}',
        workbook(
            [
                ["Testfragen"],
                [],
                ["Frage", "Dokument", "Seite", "Zitat", "Antwort"],
                ["Wie, bitte?", "a.pdf", 3, "So ist es.", "So"],
            ]
        ),
        ods(
            ["Frage", "Dokument", "Seite", "Zitat", "Antwort"],
            ["Wie, bitte?", "a.pdf", 3, "So ist es.", "So"],
        ),
        Path(__file__).with_name("questions.xls").read_bytes(),
    ],
    ids=range(15),
)
def test_every_spelling_of_a_table_gives_the_same_question(content):
    (entry,) = read(content)
    assert entry.fields == {"question": "Wie, bitte?", "reference_answer": "So"}
    assert list(entry.pieces) == [Evidence("a.pdf", "So ist es.", page=3)]


@pytest.mark.parametrize(
    ("language", "encoding", "text"),
    [("de", "cp1252", "Größe für 5 €?"), ("tr", "cp1254", "İade ağı ışığı?"), ("de", "utf-16", "ğİß?")],
)
def test_excels_code_pages_give_the_same_text_as_utf8(language, encoding, text):
    (entry,) = read(f"Frage;Antwort\r\n{text};x\r\n".encode(encoding), language)
    assert entry.fields["question"] == text


def test_a_plain_list_keeps_its_commas():
    entries = read("```csv\nFrage\n-----\nWas, wenn es regnet?\nWie, bitte?\n```")
    assert [entry.fields["question"] for entry in entries] == ["Was, wenn es regnet?", "Wie, bitte?"]


def test_a_title_is_not_taken_for_the_header_of_unknown_columns():
    content = "Fragen\nAnliegen;Soll\nWas?;Das\nWer?;Der\n"
    assert "Anliegen, Soll" in errors(content)[0][2]
    entries = read(content, columns={"anliegen": "question", "Soll": "reference_answer"})
    assert [entry.fields for entry in entries] == [
        {"question": "Was?", "reference_answer": "Das"},
        {"question": "Wer?", "reference_answer": "Der"},
    ]


@pytest.mark.parametrize(
    "content",
    [
        "id,question\n007,a\n1.10,b",
        '{"id": "007", "question": "a"}\n\n{"id": 1.10, "question": "b"}',
        workbook([["id", "question"], ["007", "a"], ["1.10", "b"]]),
    ],
    ids=range(3),
)
def test_ids_stay_as_typed(content):
    assert [entry.key for entry in read(content)] == ["007", "1.10"]


@pytest.mark.parametrize(
    ("content", "pieces"),
    [
        ("Frage;Dokument\nA;a.pdf\nA;b.pdf", [Evidence("a.pdf"), Evidence("b.pdf")]),
        ('Frage;Dokument\nA;"a.pdf; b.PDF"', [Evidence("a.pdf"), Evidence("b.PDF")]),
        ("Frage;Dokument\nA;Preise, netto.pdf", [Evidence("Preise, netto.pdf")]),
        ("Frage;Dokument;Seite\nA;a.pdf;3-4", [Evidence("a.pdf", page=3), Evidence("a.pdf", page=4)]),
        ("Frage;Dokument;Zitat 1;Zitat 2;Zitat 3\nA;a;x;y;", [Evidence("a", "x"), Evidence("a", "y")]),
        ("Frage;Dokument;Zitat;Dokument;Zitat\nA;a;x;b;y", [Evidence("a", "x"), Evidence("b", "y")]),
        ("Frage;Dokument;Zitat\nA;-;-", []),
        ("Frage;Zitat\nA;[1] a | b", [Evidence(quote="[1] a | b")]),
        ("input,context\nA,x|y", [Evidence(quote="x"), Evidence(quote="y")]),
        (
            'user_input,reference_contexts\nA,"[\'<1-hop>\\n\\nx, y\', ""it\'s""]"',
            [Evidence(quote="x, y"), Evidence(quote="it's")],
        ),
        ("user_input,reference_contexts\nA,\"['x'\n 'y']\"", [Evidence(quote="x"), Evidence(quote="y")]),
        ("question,contexts,answer,ground_truth\nA,['retrieved'],said,right", []),
        (
            '{"question": "A", "context": "So ist es. Oder nicht.", "answers": {"text": ["Oder"]}}',
            [Evidence(quote="Oder nicht.")],
        ),
        ("query,docid,rating\nA,7,0\nA,8,3\nA,9,", [Evidence("7", grade=0), Evidence("8", grade=3)]),
        ('{"queries": [{"query_text": "A", "ratings": {"7": 2.0}}]}', [Evidence("7", grade=2)]),
        ('{"id": 1, "soru": "A", "dogru_chunk_id": "c1", "ideal_cevap": "B"}', [Evidence(chunk_id="c1")]),
        ('{"soru": "A", "dogru_chunk_id": ["c1", 0]}', [Evidence(chunk_id="c1"), Evidence(chunk_id="0")]),
        (
            '{"examples": [{"query": "A", "query_by": {}, "reference_contexts": ["x"], '
            '"reference_answer": "B"}]}',
            [Evidence(quote="x")],
        ),
    ],
)
def test_evidence_in_its_many_layouts(content, pieces):
    (entry,) = read(content)
    assert (entry.fields["question"], list(entry.pieces)) == ("A", pieces)


@pytest.mark.parametrize(
    ("content", "row", "column", "cause"),
    [
        ("Frage;Dokument\nA;a.pdf\n\n;b.pdf", 4, "Frage", "missing"),
        ("Frage;Dokument;Seite\nA;a.pdf;drei", 2, "Seite", "whole number"),
        ("Frage;Seite\nA;3", 2, "Seite", "needs a document"),
        ("Frage;Aktiv\nA;vielleicht", 2, "Aktiv", "yes or no"),
        ("id;Frage\n1;A\n1;B", 3, "Frage", "same id"),
        ("question,document\nA,a.pdf\nWie, bitte?,a.pdf", 3, None, "more cells"),
        ('Frage;Antwort\nA;B\n"C;D\nE;F', 3, None, "quotation mark"),
        ("Frage;Question\nA;B", None, "Frage", "Several columns"),
        ('{"question": "A"}\n{"question": }', 2, None, "not valid JSON"),
        ('{"question": "A"}\n[1]', 2, None, "Expected an object"),
        ('{"question": "A", "evidence": [{"qoute": "x"}]}', 1, "evidence", "Unknown field"),
        ('{"question": "A\\u0000"}', 1, "question", "NUL"),
        ('{"question": "A\\ud800"}', 1, "question", "surrogate"),
        ('{"question": "A", "record": {"a": 1e999}}', 1, "record", "too large"),
        ('{"question": "A", "id": ' + "9" * 5000 + "}", None, None, "too large"),
        ("[" * 100_000, None, None, "too deeply"),
        ('{"_id": "d1", "title": "T", "text": "A corpus, not questions."}', None, None, "question"),
        ('```json\n{"question": "A"}\n```', None, None, "line 1"),
        ("Frage\n", None, None, "no questions"),
        (b"PK\x03\x04broken", None, None, "Excel"),
        (b"\xd0\xcf\x11\xe0old", None, None, "XLSX"),
        (workbook([["id", "Frage"], [datetime.date(2026, 10, 1), "A"]]), 2, "id", "date"),
        (
            workbook([["Frage"], ["A"]], lambda _, sheet: sheet.write(1_000_000, 16_000, "x")),
            None,
            None,
            "far from the table",
        ),
        (workbook([["Frage"], ["A"]], lambda _, sheet: sheet.write(250_000, 0, "x")), None, None, "rows"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_errors_name_their_row_column_and_cause(content, row, column, cause):
    ((found_row, found_column, message),) = errors(content)
    assert (found_row, found_column) == (row, column)
    assert cause in message


def test_a_list_without_headers_does_not_lose_its_first_question_silently():
    reading = read_questions(b"Was?\nWer?", columns={"Was?": "question"})
    assert "add a row of headers" in reading.warnings[0].message


def test_short_rows_under_a_wide_header_count_as_whole_rows():
    assert "cells" in errors("Frage" + ";x" * 499 + "\n" + "A;B\n" * 10_001)[0][2]


def test_merged_cells_count_for_each_of_their_rows():
    rows = [["Frage", "Dokument"], ["", "a.pdf"], ["", "b.pdf"]]
    (entry,) = read(workbook(rows, lambda _, sheet: sheet.merge_range(1, 0, 2, 0, "A")))
    assert list(entry.pieces) == [Evidence("a.pdf"), Evidence("b.pdf")]


def test_merged_cells_of_an_ods_file_are_found_behind_repeated_rows_and_columns():
    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    merged = (
        '<table:table-cell table:number-rows-spanned="2" office:value-type="string">'
        "<text:p>A</text:p></table:table-cell>"
    )
    content = ods(
        '<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>',
        [margin, "Frage", "Dokument"],
        [margin, merged, "a.pdf"],
        [margin, "<table:covered-table-cell/>", "b.pdf"],
    )
    (entry,) = read(content)
    assert entry.pieces == {Evidence("a.pdf"): 5, Evidence("b.pdf"): 6}


def test_an_ods_cell_keeps_its_white_space_and_takes_no_text_from_a_drawing():
    answer = (
        '<table:table-cell office:value-type="string"><text:p>1<text:tab/>2<text:line-break/>3</text:p>'
        "<draw:custom-shape><text:p>Bitte prüfen</text:p></draw:custom-shape></table:table-cell>"
    )
    (entry,) = read(ods(["Frage", "Antwort"], ["A", answer]))
    assert entry.fields["reference_answer"] == "1\t2\n3"


def test_the_sheet_with_the_questions_is_found_and_a_second_one_is_named():
    def more_sheets(book, _sheet):
        for name in ("Neu", "Alt"):
            book.add_worksheet(name).write_column(0, 0, ["Frage", name])

    reading = read_questions(workbook([["Bitte ausfüllen"]], more_sheets))
    assert [entry.fields["question"] for entry in reading.entries] == ["Neu"]
    assert "“Alt”" in reading.warnings[0].message


def test_a_workbook_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr("questions.readers.workbooks.MAX_UNPACKED_BYTES", 1_000)
    assert "Unpacked" in errors(workbook([["Frage"], ["A"]]))[0][2]


def test_a_text_counts_once_for_each_cell_that_shows_it(monkeypatch):
    monkeypatch.setattr("questions.limits.MAX_UNPACKED_BYTES", 100_000)
    assert read_sheets(workbook([["x" * 3000]] * 30))
    with pytest.raises(UnreadableError, match="too_large"):
        read_sheets(workbook([["x" * 3000]] * 40))


def test_a_formula_error_is_named_by_its_cell():
    failed = workbook(
        [["Frage", "Antwort"], ["A"]], lambda _, s: s.write_formula(1, 1, "=1/0", None, "#DIV/0!")
    )
    assert errors(failed) == [(2, "Antwort", "The cell holds the formula error #DIV/0!.")]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("language", ["de", "en", "tr"])
def test_every_header_of_the_template_is_understood(kind, language):
    fields = [column.field for column in read_questions(template(kind, language)).columns]
    assert fields == ["question", "document", "page", "quote", "reference_answer", "tags"]


def squad(*asked):
    context = "Die Frist beträgt 30 Tage ab dem Kauf. Eine Reparatur dauert 30 Tage oder länger."
    qas = [{"id": str(number), "question": "?" * number, **each} for number, each in enumerate(asked, 1)]
    return json.dumps({"data": [{"title": "Fristen", "paragraphs": [{"context": context, "qas": qas}]}]})


@pytest.mark.parametrize("offset", [61, "61", 55, 9999])
def test_a_squad_answer_is_located_by_its_text(offset):
    (entry,) = read(squad({"answers": [{"text": "30 Tage", "answer_start": offset}]}))
    assert list(entry.pieces) == [Evidence(quote="Eine Reparatur dauert 30 Tage oder länger.")]
    assert entry.fields["reference_answer"] == "30 Tage"


def test_squad_rows_whose_answer_is_absent_are_named():
    impossible = {"answers": [], "is_impossible": True}
    assert read(squad(impossible))[0].fields["answerable"] is False
    ((row, _column, message),) = errors(squad(impossible, {"answers": [{"text": "60 Tage"}]}))
    assert row == 2
    assert "60 Tage" in message


@pytest.mark.parametrize(
    "qrels", [b"query-id\tcorpus-id\tscore\n1\td1\t2\n1\td2\t0\n9\td1\t1\n", b"1 0 d1 2\n1 0 d2 -1\n9 0 d1 1"]
)
def test_beir_queries_take_their_evidence_from_qrels(qrels):
    reading = read_questions(b'{"_id": "1", "text": "A"}\n{"_id": "2", "text": "B"}', qrels=qrels)
    assert [list(entry.pieces) for entry in reading.entries] == [
        [Evidence("d1", grade=2), Evidence("d2", grade=0)],
        [],
    ]
    assert "“9”" in reading.warnings[0].message


@pytest.mark.parametrize(
    ("name", "tool", "questions", "pieces", "answers"),
    [
        ("golden-formats/deepeval-goldens.csv", "DeepEval", 14, 28, 14),
        ("golden-formats/deepeval-goldens.json", "DeepEval", 14, 28, 14),
        ("golden-formats/quepid-basic.csv", "Quepid", 2, 207, 0),
        ("golden-formats/ragas-v0.1-testset.csv", "Ragas 0.1", 18, 24, 18),
        ("golden-formats/ragas-v0.2-evaldataset.csv", "Ragas", 20, 0, 20),
        ("xquad/xquad.de.json", None, 1190, 1190, 1190),
        ("xquad/xquad.tr.json", None, 1190, 1190, 1190),
    ],
)
def test_public_question_sets_load(datasets, name, tool, questions, pieces, answers):
    reading = read_questions((datasets / name).read_bytes())
    assert (reading.errors, reading.tool) == ([], tool)
    assert ["repeats row" in each.message for each in reading.warnings] == [True] * (tool == "DeepEval")
    assert len(reading.entries) == questions
    assert sum(len(entry.pieces) for entry in reading.entries) == pieces
    assert sum(bool(entry.fields.get("reference_answer")) for entry in reading.entries) == answers


@pytest.mark.parametrize(
    "content",
    [
        "Fragen\nFrage\nWas?\nWer?",
        "Fragen\nStand März\nFrage;Notiz\nWas?;x\nWer?",
        "Frage\nWas?\nFrage\nWer?",
        "| Frage | Dokument |\n| :--- | --- |\n| Was? | a.pdf |\n| Wer? | |",
        workbook([["Fragen"], [], ["Frage", "Notiz"], ["Was?", "x"], ["Wer?"]]),
    ],
    ids=range(5),
)
def test_titles_and_ruled_lines_become_no_questions(content):
    assert [entry.fields["question"] for entry in read(content)] == ["Was?", "Wer?"]


@pytest.mark.parametrize(
    "content",
    [
        "Frage;Dokument\nUrlaub;a.pdf\nWer?;\n;\nStand: März 2026;\n",
        workbook([["id", "Frage"], [1, "Urlaub"], [2, "Wer?"], [], ["Nur für den internen Gebrauch"]]),
    ],
    ids=range(2),
)
def test_a_note_below_the_table_is_left_out_and_named(content):
    reading = read_questions(content.encode() if isinstance(content, str) else content)
    assert [entry.fields["question"] for entry in reading.entries] == ["Urlaub", "Wer?"]
    assert ([problem.row for problem in reading.warnings], reading.errors) == ([5], [])


@pytest.mark.parametrize(
    "content", ["Frage\nWas?\nWer?\n\nWo?", "Frage\nUrlaub\nLohn\n\nRente", "Frage\nWas?\n\nWer?\n\nRente"]
)
def test_a_question_after_an_empty_row_is_no_note(content):
    assert len(read(content)) == 3


def test_accents_saved_as_separate_characters_give_the_same_question():
    content = "Frage;Zitat;Antwort\nFür Schüler?;Die Hälfte.;Gewiß, für alle"
    assert read(unicodedata.normalize("NFD", content)) == read(content)


def test_an_answer_that_excel_holds_as_a_fraction_is_pointed_out():
    def percent(book, sheet):
        sheet.write_number(1, 1, 0.19, book.add_format({"num_format": "0 %"}))

    (warning,) = read_questions(workbook([["Frage", "Antwort"], ["Satz?"], ["Tage?", 30]], percent)).warnings
    assert (warning.row, warning.column) == (2, "Antwort")
    assert "0.19" in warning.message


def test_a_single_line_can_change_evidence_by_its_id():
    (entry,) = read('{"id": "q1", "evidence": [{"document": "a.pdf"}]}')
    assert (entry.key, list(entry.pieces)) == ("q1", [Evidence("a.pdf")])
