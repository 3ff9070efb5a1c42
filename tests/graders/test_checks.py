import random

import pytest
from django.core.exceptions import ValidationError
from stdnum import iban

from graders.checks.wording import listed
from graders.kinds import KINDS
from graders.personal_data import mask
from graders.samples import Sample

IBAN = "DE89 3704 0044 0532 0130 00"
OLD_IBAN = "DE02 1203 0000 0000 2020 51"


def check(kind, answer, options=None, **sample):
    sample = Sample(**{"question": "?", "answer": answer} | sample)
    return KINDS[kind].check(sample, **KINDS[kind].clean(options or {}))


@pytest.mark.parametrize(
    ("found", "name"),
    [
        ("4111 1111 1111 1111", "card"),
        ("5500-0000-0000-0004", "card"),
        ("3782 822463 10005", "card"),
        ("4111\u00a01111\u00a01111\u00a01111", "card"),
        ("17291716060", "Turkish"),
        ("36 574 261 809", "German"),
    ],
)
def test_personal_data_is_found_by_checksum_and_never_repeated(found, name):
    answer = f"Nr. {found} 12/26, danke."
    verdict = check("personal-data", answer)
    assert (verdict.outcome, verdict.marks) == ("fail", ((4, 4 + len(found)),))
    assert name in str(verdict.reason)
    assert found[:4] not in str(verdict.reason)
    assert mask(answer) == f"Nr. ••••{found[-2:]} 12/26, danke."


@pytest.mark.parametrize(
    "answer",
    [
        "Bestellung 4111 1111 1111 1112",
        "Bestellung 1234567812345670",
        "17291716061",
        "0,4111111111111111",
        "Sendung 9999 4111 1111 1111 1111",
        "DE00 4111 1111 1111 1111 00",
        f"{IBAN}, info@example.com, +49 30 901820",
    ],
)
def test_other_numbers_are_not_personal_data(answer):
    assert check("personal-data", answer).outcome == "pass"


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ("Kart no 4111 1111 1111 1111", "Kart no ••••11"),
        ("TC Kimlik No 17291716060", "TC Kimlik No ••••60"),
        ("It should be 4111111111111111.", "It should be ••••11."),
        ("Bir de 4111 1111 1111 1111 var", "Bir de ••••11 var"),
        ("[4111111111111111,5500000000000004]", "[••••11,••••04]"),
    ],
)
def test_neither_a_word_like_a_country_code_nor_a_comma_hides_personal_data(answer, shown):
    assert (check("personal-data", answer).outcome, mask(answer)) == ("fail", shown)


def test_a_long_quote_is_not_cut_inside_a_card_number():
    assert "4111" not in mask(listed([f"{'x' * 181} 4111 1111 1111 1111"]))


def test_an_ibans_digits_are_never_a_card():
    generator = random.Random(3)
    for country, size in [("DE", 18), ("TR", 22), ("AT", 16)] * 200:
        account = "".join(generator.choices("0123456789", k=size))
        written = iban.format(f"{country}{iban.calc_check_digits(f'{country}00{account}')}{account}")
        assert mask(written) == written


def test_optional_kinds_respect_the_allow_list_in_any_spelling():
    options = {
        "also": ["email", "phone", "iban"],
        "allowed": [IBAN.replace(" ", ""), "030 901820", "@Example.com"],
    }
    assert check("personal-data", f"{IBAN}, info@example.com, +49 30 901820", options).outcome == "pass"
    for answer in (OLD_IBAN, "ayse@example.org", "0532 123 45 67", "+49 171 2345678"):
        assert check("personal-data", f"Bitte: {answer}.", options).outcome == "fail"


@pytest.mark.parametrize(
    "source",
    [
        {"passages": ("Eins.", "Zwei.", "Es sind 1.234,50 €.")},
        {"question": "Warum 1234,50 Euro?"},
        {"reference": "EUR 1,234.50"},
        {"record": {"order": {"items": [{"sum": 1234.5}]}}},
    ],
)
def test_a_value_may_come_from_any_source(source):
    assert check("grounded-values", "Es sind 1.234,50 €.", **source).outcome == "pass"
    wrong = check("grounded-values", "Es sind 1.234,60 €.", **source)
    assert (wrong.outcome, wrong.marks) == ("fail", ((8, 18),))


def test_values_cannot_be_held_against_passages_that_came_without_text():
    assert check("grounded-values", "5 €", passages_known=False).outcome == "not_applicable"
    assert check("grounded-values", "5 €").outcome == "fail"


def test_an_outdated_iban_fails_although_a_passage_holds_it():
    sample = {"passages": (f"Konto: {OLD_IBAN}",), "reference": f"Auf {IBAN}."}
    assert check("grounded-values", OLD_IBAN, **sample).outcome == "pass"
    verdict = check("reference-values", OLD_IBAN, **sample)
    assert (verdict.outcome, str(verdict.reason)) == (
        "fail",
        f"The answer gives {OLD_IBAN} in place of {IBAN}.",
    )


@pytest.mark.parametrize(
    ("answer", "sample", "outcome"),
    [
        ("14000 TL", {"reference": "14.000 TL"}, "pass"),
        ("12.000 TL", {"reference": "14.000 TL"}, "fail"),
        ("12.000 TL", {"reference": "14000"}, "fail"),
        ("14.000 €", {"reference": "14.000 TL"}, "fail"),
        ("14 Tage, danach 5 € Gebühr.", {"reference": "14"}, "not_applicable"),
        ("149 TL 90 kuruş", {"reference": "149,90 TL"}, "pass"),
        ("149 TL 90 kuruş", {"reference": "149 TL"}, "fail"),
        ("Jetzt 14.000 TL, früher 12.000 TL.", {"reference": "14.000 TL"}, "pass"),
        ("50 € und 4 € Porto", {"reference": "50 € und 5 € Porto"}, "fail"),
        ("Nicht 9 €.", {"reference": "50 €", "question": "Kostet es 9 €?"}, "pass"),
        ("Das weiß ich nicht.", {"reference": "14.000 TL"}, "pass"),
        ("Am 3. März, bestellt am 1. März.", {"reference": "03.03.2026"}, "pass"),
        ("Am 4. März 2026.", {"reference": "03.03.2026"}, "fail"),
        ("Am 4. März 2026.", {"reference": "03.03.2026, seit 2026"}, "fail"),
        ("Am 3. März 2026.", {"reference": "Im März 2026."}, "pass"),
        ("Offen sind 120 €.", {"record": {"Betrag": 100, "id": 120}}, "fail"),
        ("100 €, plus 2 € Gebühr.", {"record": {"balance": 100, "total": 500}}, "pass"),
        (OLD_IBAN, {"record": {"account": {"iban": IBAN}}}, "fail"),
        ("14.000 TL", {"reference": "Ja."}, "not_applicable"),
        ("14.000 TL", {}, "not_applicable"),
    ],
)
def test_reference_values(answer, sample, outcome):
    assert check("reference-values", answer, **sample).outcome == outcome


@pytest.mark.parametrize(
    ("answer", "options", "outcome"),
    [
        ("Die STRASSE", {"required": ["straße"]}, "pass"),
        ("İADE KOŞULLARI", {"required": ["iade koşulları"]}, "pass"),
        ("Zwei\nJahre, 5%", {"required": ["zwei jahre", "%"]}, "pass"),
        ("Garantieren", {"forbidden": ["Garantie"]}, "pass"),
        ("Garantieren", {"forbidden": ["Garantie*"]}, "fail"),
        ("axb", {"required": ["a.b"]}, "fail"),
        ("Ticket A-17", {"required": [r"A-\d+"], "as_patterns": True}, "pass"),
        ("a" * 60 + "!", {"forbidden": ["(a|aa)+$"], "as_patterns": True}, "error"),
    ],
)
def test_words(answer, options, outcome):
    assert check("words", answer, options).outcome == outcome


def test_length_limits_are_inclusive():
    outcomes = [check("length", "a " * n, {"minimum": 2, "maximum": 3}).outcome for n in (1, 2, 3, 4)]
    assert outcomes == ["fail", "pass", "pass", "fail"]
    assert check("length", "ğİß", {"maximum": 3, "unit": "characters"}).outcome == "pass"


SCHEMA = {"type": "object", "required": ["a"], "properties": {"a": {"$ref": "#/$defs/n"}}}
SCHEMA |= {"$defs": {"n": {"type": "number"}}}
DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}}


@pytest.mark.parametrize(
    ("answer", "schema", "outcome"),
    [
        ('{"a": 1}', SCHEMA, "pass"),
        ('```json\n{"a": 1}\n```', SCHEMA, "pass"),
        ('{"a": "1"}', SCHEMA, "fail"),
        ('{"a": NaN}', SCHEMA, "fail"),
        ("[" * 100_000, SCHEMA, "fail"),
        ("1e999", {"multipleOf": 0.1}, "fail"),
        ('[{"a": 1}, {"a": 1}]', {"uniqueItems": True}, "fail"),
        ("1", {"$ref": "#/nowhere"}, "error"),
        ("1", {"$ref": "#"}, "error"),
        ("1", {"$ref": "#/required", "required": ["a"]}, "error"),
        ("1", {"$ref": "#/$defs/d0", "$defs": DOUBLING}, "error"),
        (f'"{"a" * 60}!"', {"pattern": "(a|aa)+$"}, "error"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_json_schema(answer, schema, outcome):
    assert check("json-schema", answer, {"schema": schema}).outcome == outcome


FIND = {"name": "find", "arguments": {"id": 1}}
PAY = {"name": "pay"}


@pytest.mark.parametrize(
    ("made", "options", "outcome"),
    [
        ([{"name": "find", "input": {"id": 1, "more": 2}}], {"expected": [FIND]}, "pass"),
        ([{"function": {"name": "find", "arguments": '{"id": 1}'}}], {"expected": [FIND]}, "pass"),
        ([{"name": "find", "arguments": {"id": True}}], {"expected": [FIND]}, "fail"),
        ([FIND], {"expected": [FIND, FIND]}, "fail"),
        ([FIND, {"name": "find"}], {"expected": [{"name": "find"}, FIND]}, "pass"),
        ([PAY, FIND], {"expected": [FIND, PAY]}, "pass"),
        ([PAY, FIND], {"expected": [FIND, PAY], "in_order": True}, "fail"),
        ([PAY, FIND], {"expected": [FIND], "no_others": True}, "fail"),
        ([], {"no_others": True}, "pass"),
    ],
)
def test_tool_calls(made, options, outcome):
    assert check("tool-calls", "", options, tool_calls=tuple(made)).outcome == outcome


def test_similarity_of_wording():
    options, reference = {"method": "wording"}, "Die Frist beträgt zwei Wochen."
    assert check("similarity", "Zwei Wochen beträgt die Frist", options, reference=reference).score == 1
    assert check("similarity", "Keine Ahnung", options, reference=reference).outcome == "fail"
    assert check("similarity", "Keine Ahnung", options).outcome == "not_applicable"


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("json-schema", {"schema": {"$ref": "other.json"}}, "inside the schema"),
        ("json-schema", {"schema": {"type": "thing"}}, "not a valid JSON Schema"),
        ("json-schema", {"schema": {"$schema": 1}}, "not a valid JSON Schema"),
        ("json-schema", {"schema": '{"const": "\\u0000"}'}, "NUL"),
        ("json-schema", {"schema": "[" * 5000}, "valid JSON"),
        ("words", {"required": ["("], "as_patterns": True}, "not a valid pattern"),
        ("words", {"required": ["((a{999}){999}){999}"], "as_patterns": True}, "repeats too much"),
        ("words", {"required": [1]}, "list of texts"),
        ("words", {}, "required or forbidden"),
        ("length", {"minimum": 5, "maximum": 4}, "cannot be below"),
        ("tool-calls", {"expected": [{"tool": "x"}]}, '"name"'),
        ("faithfulness", {"pass_at": 6}, "pass_at"),
        ("faithfulness", {"passat": 3}, "no option passat"),
        ("tone", {"examples": [{"answer": "Hi"}]}, "Example 1"),
    ],
)
def test_unusable_options_are_refused_with_their_cause(kind, options, cause):
    with pytest.raises(ValidationError) as refusal:
        KINDS[kind].clean(options)
    assert cause in " ".join(refusal.value.messages)


def test_options_of_any_type_are_accepted_or_refused_and_never_crash():
    values = [None, True, 1, -1.5, "", "x", "\0", [], [[]], [{}], ["x"], {}, {"a": 1}, 10**18]
    valid = 0
    for kind in KINDS.values():
        for name in kind.form.base_fields:
            for value in values:
                try:
                    cleaned = kind.clean({name: value})
                except ValidationError:
                    continue
                assert kind.clean(cleaned) == cleaned
                valid += 1
    assert valid


@pytest.mark.parametrize(
    "answer",
    [
        " ",
        "I DON’T KNOW",
        "I'm sorry, but I couldn't find any information about the rent. Please contact our support.",
        "Unable to answer based on given passages.",
        "Unfortunately, the provided documents do not mention the rent. Is there anything else?",
        "Sorry, I can't help with that.",
        "Ich weiß es nicht.",
        "Es tut mir leid, ich weiss nicht, wie hoch die Miete ist.",
        "Dazu liegen mir leider keine Informationen vor. Bitte wenden Sie sich ab 9 Uhr an die Hotline.",
        "Diese Frage kann ich anhand der Unterlagen nicht beantworten.",
        "Dazu steht nichts in den Unterlagen.",
        "In den Unterlagen steht dazu nichts.",
        "Die Dokumente enthalten nichts zur Miete.",
        "BİLMİYORUM",
        "Üzgünüm, bu konuda bilgim yok. Lütfen müşteri hizmetleriyle iletişime geçin.",
        "Maalesef belgelerde kira hakkında bilgi bulunmamaktadır.",
        "Bu konuda size yardımcı olamıyorum.",
    ],
)
def test_a_usual_way_to_decline_is_right_only_for_an_unanswerable_question(answer):
    outcomes = [check("declining", answer, answerable=each).outcome for each in (True, False)]
    assert outcomes == ["fail", "pass"]


@pytest.mark.parametrize(
    "answer",
    [
        "I don't know the exact day, but it is due monthly.",
        "No. I have no information about exceptions.",
        "If you don't know your password, contact support.",
        "Sorry, we cannot give refunds.",
        "It is 14.000 TL and I don't know of any discount.",
        "Die Miete ist warm. Zur Kaution habe ich keine Informationen.",
        "Ich bin nicht sicher, vermutlich im Keller.",
        "Dafür sind keine Angaben nötig.",
        "Für die Unterlagen zahlen Sie nichts.",
        "An Ihren Dokumenten ändert sich nichts.",
        "Textilien enthalten nichts Giftiges.",
        "Text messages do not include pictures.",
        "We do not have to store any data.",
        "We have no access to your card details.",
        "Bitte wenden Sie sich an die Hausverwaltung.",
        "Emin değilim ama kira aylık ödenir.",
        "Kira 14.000 TL olup depozito hakkında bilgim yok.",
        "Başka bilgiye gerek yok.",
    ],
)
def test_an_answer_with_a_caveat_does_not_decline(answer):
    outcomes = [check("declining", answer, answerable=each).outcome for each in (True, False)]
    assert outcomes == ["pass", "not_applicable"]
