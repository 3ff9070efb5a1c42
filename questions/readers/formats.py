"""What column headers mean, in our three languages and in other tools' files."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from django.utils.translation import gettext_lazy as _

from documents.quotes import fold

FIELD_LABELS = {
    "id": _("Id"),
    "question": _("Question"),
    "document": _("Document"),
    "page": _("Page"),
    "quote": _("Quote"),
    "reference_answer": _("Reference answer"),
    "tags": _("Tags"),
    "active": _("Active"),
    "answerable": _("Answerable"),
    "chunk_id": _("Chunk id"),
    "grade": _("Grade"),
    "record": _("Record"),
    "evidence": _("Evidence"),
}


@dataclass(frozen=True)
class Column:
    """`field` is empty for a column that is known and left out on purpose."""

    field: str = ""
    separator: re.Pattern[str] | None = None
    """Splits a cell into several values."""
    noise: re.Pattern[str] | None = None
    """Removed from each value."""
    weak: bool = False
    """Gives way to another column for the same field."""
    required: bool = False
    """The row's evidence counts only if this cell is filled."""
    group: int = 1
    """The 2 of "Quote 2": columns of one group describe one piece of evidence."""


@dataclass(frozen=True)
class Format:
    """A tool's file, recognised by having all of `signature` and none of `without`."""

    name: str
    signature: set[str]
    columns: Mapping[str, Column]
    without: set[str] = field(default_factory=set)


def _all(headers: str, column: Column) -> dict[str, Column]:
    return dict.fromkeys(headers.split(), column)


_LONGEST_HEADER = 200
_SKIP = Column()
_LINES = re.compile(r"\n")
_BAR = re.compile(r"\|")
_FILE_NAMES = re.compile(r"\n|(?:(?<=\.md)|(?<=\.(?:pdf|txt|htm))|(?<=\.(?:docx|html))) *[;|,]", re.I)
_RAGAS_HOP = re.compile(r"^<\d+-hop>\s*")
_FOLDERS = re.compile(r"^.*[/\\]")

DEFAULT_COLUMNS = {name: Column(name) for name in FIELD_LABELS} | {
    "document": Column("document", _FILE_NAMES),
    "chunk_id": Column("chunk_id", _LINES),
}

# Written as `header_key` leaves them. A running number ("Nr.") is no id: the next file starts at 1
# again and would overwrite this one's questions.
_SPELLINGS = {
    "id": "id questionid queryid qid frageid fragenid kennung soruid kimlik",
    "question": "question questions questiontext testquestion query querytext userinput userquestion "
    "customerquestion frage fragen testfrage fragetext kundenfrage nutzerfrage benutzerfrage soru sorular "
    "sorumetni testsorusu musterisorusu kullanicisorusu",
    "document": "document documents documentname documentid doc docid file filename sourcedocument "
    "dokument dokumente dokumentname quelldokument datei dateiname belge belgeler belgeadi kaynakbelge "
    "dokuman dosya dosyaadi",
    "page": "page pages pagenumber seite seiten seitenzahl sayfa sayfalar sayfano sayfanumarasi",
    "quote": "quote quotes quotation passage context contexts zitat zitate textstelle alinti alintilar",
    "reference_answer": "referenceanswer expectedanswer idealanswer groundtruth referenzantwort "
    "musterantwort sollantwort erwarteteantwort richtigeantwort idealcevap referanscevap "
    "referanscevabi referansyanit beklenencevap dogrucevap",
    "tags": "tag tags category topic schlagwort schlagworte schlagworter schlagwoerter kategorie "
    "thema etiket etiketler kategori konu",
    "active": "active aktiv aktif etkin",
    "answerable": "answerable beantwortbar cevaplanabilir yanitlanabilir",
    "chunk_id": "chunkid chunkids dogruchunkid dogruchunkids parcakimligi",
    "grade": "grade relevance relevanz gewicht derece",
    "record": "record datensatz kayit",
    "evidence": "evidence beleg belege kanit",
}
_COMMON = {
    **{header: DEFAULT_COLUMNS[name] for name, headers in _SPELLINGS.items() for header in headers.split()},
    # Beside a reference answer, a plain "answer" is what some chatbot said.
    **_all("answer answers antwort antworten cevap yanit", Column("reference_answer", weak=True)),
    "referencecontexts": Column("quote", noise=_RAGAS_HOP),
}

# What a system retrieved or answered is never evidence, so those columns are left out.
FORMATS = (
    Format(
        "Ragas",
        {"userinput"},
        {
            "reference": Column("reference_answer"),
            "referencecontextids": DEFAULT_COLUMNS["chunk_id"],
            "synthesizername": Column("tags"),
            **_all("retrievedcontexts retrievedcontextids response personaname", _SKIP),
            **_all("querystyle querylength", _SKIP),
        },
    ),
    Format(
        "Ragas 0.1",
        {"question", "contexts", "groundtruth"},
        {"evolutiontype": Column("tags"), **_all("metadata episodedone", _SKIP)},
        without={"answer"},
    ),
    Format(
        "Ragas 0.1",
        {"question", "contexts", "groundtruth", "answer"},
        _all("contexts answer", _SKIP),
    ),
    Format(
        "DeepEval",
        {"input"},
        {
            "input": Column("question"),
            "expectedoutput": Column("reference_answer"),
            "context": Column("quote", _BAR),
            "sourcefile": Column("document", noise=_FOLDERS),
            **_all("actualoutput retrievalcontext toolscalled expectedtools name comments", _SKIP),
            **_all("additionalmetadata customcolumnkeyvalues", _SKIP),
        },
        without={"question", "frage", "soru"},
    ),
    Format("LlamaIndex", {"query", "referencecontexts"}, _all("queryby referenceanswerby", _SKIP)),
    Format(
        "Quepid",
        {"docid", "rating"},
        {
            "rating": Column("grade", required=True),
            **_all("teamname casename caseid docposition title informationneed", _SKIP),
        },
    ),
    Format(
        "BEIR",
        {"id", "text"},
        {"text": Column("question"), "metadata": _SKIP},
        without={"title", "question", "query", "frage", "soru"},
    ),
)


def header_key(header: str) -> str:
    """ "Alıntı (optional)", "ALINTI" and "alinti:" are one header."""
    return _key(header[:_LONGEST_HEADER])


@lru_cache(maxsize=4096)
def _key(header: str) -> str:
    plain = unicodedata.normalize("NFKD", fold(re.sub(r"[(\[][^(\[]*[)\]]", "", header)))
    return "".join(letter for letter in plain if letter.isalnum())


def recognise(headers: Sequence[str], assigned: Mapping[str, str]) -> tuple[str | None, list[Column | None]]:
    """The tool that wrote these headers, and each one's meaning; None for an unknown one.

    `assigned` maps a header to a field, or to "" to leave it out, and outranks everything else.
    """
    keys = [header_key(header) for header in headers]
    tool = next((f for f in FORMATS if f.signature <= set(keys) and f.without.isdisjoint(keys)), None)
    known = {**_COMMON, **tool.columns} if tool else _COMMON
    chosen = {fold(header): name for header, name in assigned.items()}
    columns: list[Column | None] = []
    for header, key in zip(headers, keys, strict=True):
        column = known.get(key) or _numbered(key, known)
        name = chosen.get(fold(header)) if chosen else None
        if name is not None:
            same = column and column.field == name
            column = replace(column, weak=False) if column and same else DEFAULT_COLUMNS.get(name, _SKIP)
        elif column and column.field in _SINGLE and column.field in chosen.values():
            column = replace(column, weak=True)
        columns.append(column)
    strong = {column.field for column in columns if column and not column.weak}
    return tool.name if tool else None, [_SKIP if c and c.weak and c.field in strong else c for c in columns]


_SINGLE = ("id", "question", "reference_answer", "active", "answerable", "record")


def repeated_field(columns: Sequence[Column | None]) -> str | None:
    """A field that takes one column and has several."""
    names = [column.field for column in columns if column]
    return next((name for name in _SINGLE if names.count(name) > 1), None)


def _numbered(key: str, known: Mapping[str, Column]) -> Column | None:
    parts = re.fullmatch(r"([a-z]+)([0-9]{1,4})", key)
    column = known.get(parts[1]) if parts else None
    if not parts or not column or column.field in _SINGLE:
        return None
    return replace(column, group=int(parts[2]))
