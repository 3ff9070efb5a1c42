import os
import time
import unicodedata
import zipfile
from pathlib import Path

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from documents import limits
from documents.extraction.archive import read_archive
from documents.extraction.beir import read_corpus
from documents.extraction.extracted import UnreadableError, from_pages, tidy
from documents.extraction.formats import Format
from documents.extraction.html import read_html
from documents.extraction.pdf import dehyphenate, read_pdf
from documents.extraction.plain import read_plain
from documents.extraction.reader import PARSERS, Reader
from documents.extraction.word import read_word
from tests.documents import samples

GERMAN = "Größere Einkäufe über 50 €\n\nmüssen „genehmigt“ werden."
TURKISH = "Çalışanların yıllık izni\n\nİşe girişte başlar, değil mi?"


@pytest.fixture(scope="module")
def reader():
    with Reader("de") as reader:
        yield reader


def refusal(read, *arguments):
    with pytest.raises(UnreadableError) as caught:
        list(read(*arguments))
    return caught.value


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows"])
@pytest.mark.parametrize(
    ("language", "code_page", "text"), [("de", "cp1252", GERMAN), ("tr", "cp1254", TURKISH)]
)
def test_text_is_the_same_however_it_was_saved(language, code_page, text, encoding, newline):
    data = (text + "\n").replace("\n", newline).encode(encoding.replace("windows", code_page))
    assert read_plain(data, language).text == text


@pytest.mark.parametrize("language", ["de", "tr"])
@pytest.mark.parametrize("text", ["Preis½", "# ×", "✓---§", "„½“", '<meta charset="windows-1252">Größe'])
def test_utf8_is_never_taken_for_a_code_page(text, language):
    assert read_plain(text.encode(), language).text == text


@settings(max_examples=60, derandomize=True)
@given(st.lists(st.text("ab u\u0308\r\n\t\f\0\xad\x85\u2028\ufeff😀"), min_size=1, max_size=5))
def test_page_starts_point_at_each_page(pages):
    pages = [*pages, "last"]
    extracted = from_pages(pages)
    for page, start in zip(pages, extracted.page_starts, strict=True):
        assert extracted.text[start:].startswith(tidy(page))


def test_pdf_keeps_pages_and_paragraphs_and_lists_empty_pages():
    first = "Der Urlaubs-\nanspruch beträgt\n30 Tage.\n\nZweiter Absatz"
    extracted = read_pdf(samples.pdf(first, "", "Dritte Seite"), "de")
    assert extracted.text.startswith("Der Urlaubsanspruch beträgt\n30 Tage.\n\nZweiter Absatz")
    assert extracted.text[extracted.page_starts[2] :] == "Dritte Seite"
    assert extracted.empty_pages == (2,)


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("Ver\ufffetrag", "Vertrag"),
        ("VER\ufffeTRAG", "VERTRAG"),
        ("Baden\ufffeWürttemberg", "Baden-Württemberg"),
        ("Waren\ufffeund Geld", "Waren- und Geld"),
        ("24-\nstündig", "24-stündig"),
        ("10-\n15 Tage", "10-15 Tage"),
        ("long\ufffeterm or long-term", "long-term or long-term"),
    ],
)
def test_only_hyphens_that_split_a_word_are_dropped(broken, whole):
    assert dehyphenate([broken]) == [whole]


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        (["Der Urlaubs-", "anspruch gilt."], ["Der Urlaubsanspruch", "gilt."]),
        (["Der Urlaubs-\n- 1 -", "anspruch, so."], ["Der Urlaubsanspruch,\n- 1 -", "so."]),
        (["Der Urlaubs-\nSeite 1 von 2", "anspruch gilt."], ["Der Urlaubsanspruch\nSeite 1 von 2", "gilt."]),
        (["Der Urlaubs-\n1", "anspruch gilt."], ["Der Urlaubsanspruch\n1", "gilt."]),
        (["Gegen Covid-19", "und mehr"], ["Gegen Covid-19", "und mehr"]),
        (["Der Urlaubs-", "2\nanspruch gilt."], ["Der Urlaubsanspruch", "2\ngilt."]),
        (["Der Waren-", "und Geldverkehr"], ["Der Waren- und", "Geldverkehr"]),
        (["Der Urlaubs-", "Handbuch\nanspruch"], ["Der Urlaubs-", "Handbuch\nanspruch"]),
    ],
)
def test_a_word_that_is_split_over_two_pages_is_rejoined(pages, expected):
    extracted = read_pdf(samples.pdf(*pages), "de")
    assert extracted.text == "\n\n".join(expected)
    assert extracted.text[extracted.page_starts[1] :] == expected[1]


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [
        ("scan.pdf", samples.pdf("", ""), "scanned"),
        ("locked.pdf", samples.encrypted_pdf(), "encrypted"),
        ("cut.pdf", b"%PDF-1.4 nothing else", "damaged"),
        ("cut.docx", b"PK\x03\x04", "damaged"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + bytes(100), "locked_word"),
        ("nothing.pdf", b"", "empty"),
        ("blank.txt", b" \r\n ", "empty"),
        ("script.html", b"<script>let a = 1</script>", "empty"),
        ("picture.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08", "not_text"),
        ("picture.png", b"\x89PNG", "unsupported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_file_names_its_reason(reader, name, data, code):
    assert refusal(reader.read, name, data).code == code


def test_pdf_with_too_many_pages_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    assert refusal(read_pdf, samples.pdf("a", "b", "c"), "de").code == "too_many_pages"


def test_text_that_is_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 5)
    assert refusal(read_plain, b"abcdef", "de").code == "too_long"
    assert refusal(from_pages, ["abc", "def"]).code == "too_long"


def test_word_table_rows_can_be_read_alone():
    def build(document):
        document.add_heading("Preise")
        table = document.add_table(rows=2, cols=3)
        table.cell(0, 0).merge(table.cell(1, 0)).text = "Tarif A"
        for row, texts in enumerate([("Monat", "9 €"), ("Jahr", "90 €")]):
            table.cell(row, 1).text, table.cell(row, 2).text = texts
        document.add_paragraph("Ende")

    expected = "Preise\n\nTarif A | Monat | 9 €\nTarif A | Jahr | 90 €\n\nEnde"
    assert read_word(samples.word(build), "de").text == expected


def test_word_gives_tracked_changes_as_accepted_and_reads_form_fields():
    block = f"""<w:sdt {nsdecls("w")}><w:sdtContent><w:p>
        <w:r><w:t xml:space="preserve">Es kostet </w:t></w:r>
        <w:del><w:r><w:delText>10</w:delText></w:r></w:del><w:ins><w:r><w:t>12</w:t></w:r></w:ins>
        </w:p></w:sdtContent></w:sdt>"""
    data = samples.word(lambda document: document.element.body.insert(0, parse_xml(block)))
    assert read_word(data, "de").text == "Es kostet 12"


def test_word_lists_keep_the_numbers_that_word_shows():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for depth, (style, pattern) in enumerate(
            [("decimal", "§ %1"), ("lowerLetter", "%1.%2)"), ("upperRoman", "%3.")]
        )
    )
    family = '<w:abstractNumId w:val="90"/>'
    anew = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    rules = f"""<w:numbering {nsdecls("w")}><w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>
        <w:num w:numId="90">{family}</w:num><w:num w:numId="91">{family}{anew}</w:num></w:numbering>"""

    def build(document):
        document.part.numbering_part.element.extend(parse_xml(rules))
        for style in ("List Number", "List Bullet", "List Number"):
            document.add_paragraph("x", style)
        for number, depth in [(90, 0), (90, 1), (90, 1), (90, 2), (90, 0), (90, 1), (91, 0), (91, 0), (0, 0)]:
            place = document.add_paragraph("x")._p.get_or_add_pPr().get_or_add_numPr()
            place.get_or_add_ilvl().val, place.get_or_add_numId().val = depth, number

    labels = [line[:-2] for line in read_word(samples.word(build), "de").text.split("\n\n")]
    assert labels == ["1.", "", "2.", "§ 1", "1.a)", "1.b)", "I.", "§ 2", "2.a)", "§ 7", "§ 8", ""]


def test_html_reads_as_it_is_shown():
    page = """<title>T</title><style>p {}</style><nav>Start</nav><h1>Pre<b>ise</b></h1>
        <p>Ab   <i>heute</i> <i>neu</i>:<br>f&uuml;r alle<!-- x --><span hidden>nie</span></p>
        <ul><li>eins<li>zwei</ul><pre>a  b\n c</pre>
        <table><tr><td><h2>Tarife</h2><table><tr><th rowspan=2>A<td>Monat<td>9
        <tr><td>Jahr<td><p>90</p><p>netto</p></table></table>"""
    assert read_html(page.encode(), "de").text.split("\n\n") == [
        "Preise",
        "Ab heute neu:\nfür alle",
        "eins\nzwei",
        "a  b\n c",
        "Tarife",
        "A | Monat | 9\nA | Jahr | 90 netto",
    ]


def test_html_with_unclosed_tags_is_read(reader):
    assert reader.read("old.HTM", b"<font>x " * 1500).text == " ".join("x" * 1500)


def test_corpus_joins_title_and_text_and_keeps_ids_as_typed():
    data = '{"_id": 1.10, "title": "T", "text": "a\u2028b"}\r\n\r\n{"_id": "007", "text": "c"}\r\n'
    assert list(read_corpus(data.encode("utf-8-sig"), "en")) == [
        ("1.10", "T\na\u2028b"),
        ("007", "c"),
    ]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('{"_id": "b", "text": ', "not_json"),
        ("[" * 100_000, "not_json"),
        ('{"id": "q1", "question": "?"}', "not_corpus"),
        ('{"_id": "b", "text": ["x"]}', "not_corpus"),
        ('{"_id": "\\u0000", "text": "x"}', "bad_id"),
    ],
    ids=range(5),
)
def test_corpus_names_its_first_bad_line(line, code):
    error = refusal(read_corpus, f'{{"_id": "a", "text": "x"}}\n{line}'.encode(), "en")
    assert (error.code, error.params["line"]) == (code, 2)


def test_archive_gives_paths_without_litter():
    litter = ["__MACOSX/a/._b.md", "a/.DS_Store", "a/~$b.docx", "Thumbs.db", ".git/HEAD", "a/"]
    names = ["./a/b.md", "c\\d.md", "../e.md", unicodedata.normalize("NFD", "Größe ü.md")]
    data = samples.archive(dict.fromkeys(litter + names, "x"))
    assert list(dict(read_archive(data, "de"))) == ["a/b.md", "c/d.md", "e.md", "Größe ü.md"]


@pytest.mark.parametrize(
    ("language", "encoding", "name"),
    [("de", "cp850", "Größe.md"), ("tr", "cp857", "İş ağı.md"), ("de", "utf-8", "Größe.md")],
)
def test_archive_names_without_the_unicode_flag(language, encoding, name):
    spelled = name.encode(encoding)
    stand_in = "x" * len(spelled)
    data = samples.archive({stand_in: "y"}).replace(stand_in.encode(), spelled)
    assert dict(read_archive(data, language)) == {name: b"y"}


def test_bad_member_of_an_archive_fails_alone():
    files = {"good.md": "good", "bad.md": "intact", "inner.zip": "", "a.exe": ""}
    data = samples.archive(files, zipfile.ZIP_STORED).replace(b"intact", b"broken")
    found = {name: getattr(each, "code", each) for name, each in read_archive(data, "de")}
    assert list(found.values()) == [b"good", "damaged", "nested_archive", "unsupported"]


def misbehave(data, language):
    if data == b"hang":
        time.sleep(60)
    if data == b"crash":
        os._exit(1)
    return read_plain(data, language)


def test_file_that_crashes_or_hangs_a_parser_fails_alone(monkeypatch):
    monkeypatch.setitem(PARSERS, Format.PDF, f"{__name__}:misbehave")
    with Reader("de") as reader:
        assert refusal(reader.read, "a.pdf", b"crash").code == "crashed"
        assert reader.read("b.pdf", b"fine").text == "fine"
        monkeypatch.setattr(limits, "MAX_READ_SECONDS", 0.1)
        assert refusal(reader.read, "c.pdf", b"hang").code == "too_slow"


@pytest.mark.skipif("AVS_DATASETS" not in os.environ, reason="AVS_DATASETS is not set")
@pytest.mark.parametrize(
    ("name", "pages", "expected"),
    [
        ("arbzg.md", 0, "Sicherheit und den Gesundheitsschutz"),
        ("bdsg.md", 0, "öffentliche Stellen"),
        ("arc42-template-DE.docx", 0, "\nRolle | Kontakt | Erwartungshaltung\n"),
        ("arc42-template-DE.html", 0, "\nRolle | Kontakt | Erwartungshaltung\n"),
        ("grundgesetz-juris.pdf", 50, "Waren- und Zahlungsverkehr"),
        ("rki-abwasser.pdf", 7, "Baden-Württemberg"),
    ],
)
def test_real_german_documents(reader, name, pages, expected):
    extracted = reader.read(name, Path(os.environ["AVS_DATASETS"], "german-docs", name).read_bytes())
    assert expected in extracted.text
    assert len(extracted.page_starts) == pages
    assert not {"\ufffe", "\ufffd", "\r"} & set(extracted.text)
