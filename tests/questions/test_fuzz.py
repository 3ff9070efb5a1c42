"""Damaged files get errors, never an exception."""

import io
import json
import random
import zipfile

import pytest

from questions.exporting import export
from questions.readers.reading import read_questions
from questions.spec import Evidence, QuestionSpec
from web.api.parsers import check_storable

SPECS = [
    QuestionSpec(
        "1", "Was, bitte?", (Evidence("a.pdf", 'So "ist" es.', "c", 2, 3),), "So", ("a", "b"), record={"a": 1}
    ),
    QuestionSpec("2", "İade?\nNasıl?"),
]
QAS = [
    {"id": "1", "question": "Was?", "answers": [{"text": "ist", "answer_start": 3}], "is_impossible": False}
]
OBJECTS = [
    [spec.to_json() for spec in SPECS],
    {"data": [{"title": "T", "paragraphs": [{"context": "So ist es.", "qas": QAS}]}]},
    {"queries": [{"query": "Was?", "ratings": {"d": 1}}]},
    {"examples": [{"query": "Was?", "reference_contexts": ["x"], "page": "1-2", "document": ["a"]}]},
    {"question": ["Was?"], "contexts": [["x"]], "ground_truth": ["y"]},
]
ODD_VALUES = [
    None,
    True,
    -1,
    1e308,
    10**400,
    float("nan"),
    "",
    " ",
    "\0",
    "\ud800",
    "['",
    "[1, {}]",
    [],
    [[]],
    [None],
    {},
    {"\ud800": {}},
]
ODD_BYTES = [
    b"",
    b"\0",
    b"\xff\xfe",
    b'"',
    b"\n",
    b"\r",
    b";",
    b",",
    b"[",
    b"{",
    b"9" * 30,
    b"\\ud800",
    b"<",
    b"-",
]


def damaged_bytes(chance, data):
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        data = data[:at] + chance.choice(ODD_BYTES) + data[at + chance.choice([0, 1, 9]) :]
    return data


def damaged_value(chance, value):
    if chance.random() < 0.07:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: damaged_value(chance, item) for key, item in value.items() if chance.random() > 0.04}
    return [damaged_value(chance, item) for item in value] if isinstance(value, list) else value


def damaged_workbook(chance, data):
    source, out = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    victim = chance.choice(["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/workbook.xml"])
    with zipfile.ZipFile(out, "w") as archive:
        for name in source.namelist():
            archive.writestr(
                name, damaged_bytes(chance, source.read(name)) if name == victim else source.read(name)
            )
    return out.getvalue()


FILES = {kind: export(SPECS, kind) for kind in ("csv", "jsonl", "xlsx")}
DAMAGE = {
    "bytes": lambda chance: {"data": damaged_bytes(chance, FILES[chance.choice(["csv", "jsonl"])])},
    "values": lambda chance: {"data": json.dumps(damaged_value(chance, chance.choice(OBJECTS))).encode()},
    "workbook": lambda chance: {"data": damaged_workbook(chance, FILES["xlsx"])},
    "qrels": lambda chance: {
        "data": FILES["jsonl"],
        "qrels": damaged_bytes(chance, b"q\td\ts\n1\ta\t1\n2,b,0\n1 0 c 2"),
    },
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_file_gives_questions_or_errors_that_can_be_shown(kind):
    chance = random.Random(kind)
    for _ in range(25 if kind == "workbook" else 400):  # Each workbook starts a process.
        reading = read_questions(**DAMAGE[kind](chance))
        assert reading.entries or reading.errors
        shown = [
            reading.headers,
            reading.examples,
            [(p.message, p.column) for p in reading.errors + reading.warnings],
        ]
        kept = [(entry.key, entry.fields, [p.to_json() for p in entry.pieces]) for entry in reading.entries]
        check_storable(json.loads(json.dumps([shown, kept], allow_nan=False)))
