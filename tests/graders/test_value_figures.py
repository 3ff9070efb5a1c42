"""The figures that docs/graders.md gives for `grounded-values`. `pytest -s` prints them."""

import datetime
import json
import os
import random
import re
from decimal import Decimal
from pathlib import Path

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, format_percent
from babel.units import format_unit
from stdnum import iban

from graders.values.parsing import parse
from graders.values.sources import unsupported


def change_a_digit(text, start, end, generator):
    position = generator.choice([i for i in range(start, end) if text[i] in "0123456789"])
    digit = generator.choice([digit for digit in "0123456789" if digit != text[position]])
    return text[:position] + digit + text[position + 1 :], position


def english_numbers(text):
    """Independent of the parser, so that it cannot excuse the parser's misses."""
    for match in re.finditer(r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?", text):
        yield match, Decimal(match[0].replace(",", ""))


@pytest.fixture(scope="module", params=["tuning", "held-out"])
def half(request):
    path = Path(os.environ.get("AVS_DATASETS", "")) / "ragtruth" / "ragtruth_qa.jsonl"
    if not path.exists():
        pytest.skip("AVS_DATASETS does not name a folder with RAGTruth")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    sources = sorted({row["source_id"] for row in rows})[request.param == "held-out" :: 2]
    return [row for row in rows if row["source_id"] in sources]


def flags(row, answer=None):
    return unsupported(answer or row["answer"], [row["context"], row["question"]])


def test_few_faithful_ragtruth_answers_are_flagged(half):
    faithful = [bool(flags(row)) for row in half if row["human_faithful"]]
    hallucinated = [bool(flags(row)) for row in half if not row["human_faithful"]]
    print(f"\nfaithful answers flagged: {sum(faithful)} of {len(faithful)}")
    print(f"hallucinated answers flagged: {sum(hallucinated)} of {len(hallucinated)}")
    assert sum(faithful) / len(faithful) < 0.03


def test_one_digit_changes_in_ragtruth_answers_are_caught(half):
    generator, caught = random.Random(1), []
    for row in half:
        if not row["human_faithful"] or flags(row):
            continue
        known = {number for _, number in english_numbers(f"{row['context']} {row['question']}")}
        parsed = parse(row["answer"])
        for value in parsed.stated:
            if not re.search("[0-9]", parsed.text[value.start : value.end]):
                continue
            changed, position = change_a_digit(parsed.text, value.start, value.end, generator)
            new = next(n for match, n in english_numbers(changed) if match.end() > position)
            if new not in known:
                caught.append(bool(flags(row, changed)))
    print(f"\none-digit changes caught: {sum(caught)} of {len(caught)}")
    assert sum(caught) / len(caught) >= 0.99


def spellings(locale, generator):
    """Five values, each in several spellings that Babel and python-stdnum write."""
    country, currency, size = {"de": ("DE", "EUR", 18), "tr": ("TR", "TRY", 22)}[locale]
    account = "".join(generator.choices("0123456789", k=size))
    number = f"{country}{iban.calc_check_digits(f'{country}00{account}')}{account}"
    amount = Decimal(generator.randrange(1000, 10 ** generator.randint(4, 9))) / 100
    amount = generator.choice([amount, round(amount)])
    day = datetime.date(2020, 1, 1) + datetime.timedelta(generator.randrange(3000))
    count = generator.randrange(2, 400)
    unit = generator.choice(["duration-day", "duration-month", "mass-kilogram", "length-kilometer"])
    share = Decimal(generator.randrange(10, 990)) / 1000
    word = {"de": "Euro", "tr": "TL"}[locale]
    return [
        [number, iban.format(number), iban.format(number).lower()],
        [format_currency(amount, currency, locale=any_locale) for any_locale in (locale, "en")]
        + [f"{format_decimal(amount, locale=locale)} {word}", f"{amount} {currency}"],
        [format_date(day, style, locale=locale) for style in ("short", "medium", "long")]
        + [day.isoformat(), format_date(day, "long", locale="en")],
        [format_unit(count, unit, "long", locale=any_locale) for any_locale in (locale, "en")],
        [format_percent(share, locale=name, decimal_quantization=False) for name in (locale, "en")],
    ]


SENTENCES = {
    "de": "Das Konto {} erhält {} bis zum {}, für {} mit {} Nachlass.",
    "tr": "{} numaralı hesaba {} tutarı {} tarihine kadar, {} için {} indirimle ödenir.",
}


@pytest.mark.parametrize("locale", SENTENCES)
def test_generated_answers_pass_until_a_digit_changes(locale):
    generator, flagged, caught = random.Random(locale), [], []
    for _ in range(200):
        values = spellings(locale, generator)
        source = SENTENCES[locale].format(*map(generator.choice, values))
        stated = [generator.choice(value) for value in values]
        flagged += unsupported(SENTENCES[locale].format(*stated), [source])
        for index, value in enumerate(stated):
            changed = [*stated]
            changed[index], _ = change_a_digit(value, 0, len(value), generator)
            caught.append(bool(unsupported(SENTENCES[locale].format(*changed), [source])))
    print(f"\n{locale}: one-digit changes caught: {sum(caught)} of {len(caught)}")
    assert flagged == []
    assert sum(caught) / len(caught) >= 0.99
