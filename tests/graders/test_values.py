import random

import pytest

from graders.values.parsing import parse
from graders.values.sources import unsupported

IBAN = "DE89 3704 0044 0532 0130 00"

SAME = [
    ("14.000 TL", "14000 TL"),
    ("14.000 TL'dir", "TRY 14,000.00"),
    ("₺14.000,50", "14,000.5 Türk lirası"),
    ("14 bin TL", "14.000 lira"),
    ("14 bin 500 lirayı", "14.500 TL"),
    ("on dört bin lira", "14.000 TL"),
    ("14 000 €", "EUR 14.000,-"),
    ("14\u202f000,00\u00a0€", "14.000,– Euro"),
    ("CHF 14'000", "14.000 Franken"),
    ("**49,90** €", "€49.90"),
    ("1,5 Mio. €", "1.500.000 Euro"),
    ("$2.5 million", "2,500,000 dollars"),
    ("£30m", "30 Mio. GBP"),
    ("im Jahr 1909", "1909 yılında"),
    ("Dezember 1971", "1971'in aralık ayında"),
    ("587.000 Quadratkilometer", "587.000 kilometre kareye"),
    ("$50k", "50,000 USD"),
    ("50 Cent", "0,50 €"),
    ("1,659 €", "1.659 EUR"),
    ("3. März 2026", "03.03.2026"),
    ("3. Ma\u0308rz 2026", "2026-03-03T10:00:00Z"),
    ("3 MART 2026'da", "March 3rd, 2026"),
    ("15 NİSAN 2026", "15/04/2026"),
    ("1 ARALIK 2025", "1. Dez. 2025"),
    ("the 4th of July, 2026", "7/4/2026"),
    ("am 3.3.26", "03.03.2026"),
    ("3.–5. März 2026", "vom 03.03.2026 bis 05.03.2026"),
    ("%20", "20 Prozent"),
    ("yüzde 20'si", "20%"),
    ("%10-15", "10 bis 15 %"),
    ("14 Tagen", "vierzehn Tage"),
    ("14-tägige Frist", "zwei Wochen"),
    ("30 Urlaubstage", "dreißig Arbeitstage"),
    ("21 days", "einundzwanzig Tage"),
    ("125 km", "one hundred and twenty-five kilometres"),
    ("14 gün içinde", "on dört günlük"),
    ("3 iş günüdür", "three business days"),
    ("24 Monate", "2 yıl"),
    ("90 Minuten", "1,5 Stunden"),
    ("90 dakika", "bir buçuk saat"),
    ("1½ cups", "1 1/2 cups"),
    ("2,5 kg", "2500 g"),
    ("350°F", "350 degrees"),
    ("-18 °C", "minus 18 Grad"),
    ("9:30 Uhr", "saat 09.30'da"),
    ("5 pm", "17 Uhr"),
    ("9–17 Uhr", "09:00 to 17:00"),
    (IBAN, "IBAN:de89370400440532013000."),
    (IBAN, "DE89 3704 0044\n0532 0130 00 BIC COBADEFFXXX"),
    ("GB29 NWBK 6016 1331 9268 19", "GB29-NWBK-6016-1331-9268-19"),
    ("TR33 0006 1005 1978 6457 8413 26'ya", "TR330006100519786457841326"),
    ("TR 330006100519786457841326", "TR33 0006 1005 1978 6457 8413 26"),
    ("NO 93 8601 1117 947", "NO9386011117947"),
    ("2 buçuk milyon TL", "2.500.000 TL"),
    ("bin 500 TL", "1.500 TL"),
    ("149 TL 90 kuruş", "149,90 TL"),
    ("49 Euro und 90 Cent", "49,90 €"),
    ("1 Stunde 30 Minuten", "90 Minuten"),
    ("14 (on dört) gün", "2 hafta"),
    ("fourteen (14) days", "14 volle Tage"),
    ("ein Jahr", "12 ayınız"),
    ("14 TEUR", "14.000&nbsp;€"),
    ("binde 5", "%0,5"),
    ("1,750 %", "1,75 %"),
    ("Stichtag ist der 31.12.", "31 Aralık'a"),
    ("01.01.–31.03.2026", "1. Januar bis 31. März 2026"),
    ("3-Mar-26", "03.03.2026"),
    ("14 Uhr 30", "14:30"),
    ("09.00-18.00 arası", "9 AM until 6 PM"),
]

DIFFERENT = [
    ("14.000 TL", "14 TL"),
    ("14.000 TL", "14.000 €"),
    ("15 250 €", "14 250 €"),
    ("1.500 €", "1,50 €"),
    ("1,5 Mio. €", "1,5 Mrd. €"),
    ("49,90 €", "49,99 €"),
    ("14 Tage", "14 Wochen"),
    ("15 Tage", "vierzehn Tage"),
    ("drei Wochen", "14 Tage"),
    ("2 Tage", "1. Antrag stellen\n2. Abwarten, siehe Seite 2"),
    ("10 minutes", "It depends on the oven."),
    ("11-15 Tage", "10-15 Tage"),
    ("$10-16", "$10-15"),
    ("2-5 million dollars", "1-5 million dollars"),
    ("18 °C", "-18 °C"),
    ("%18", "%20"),
    ("04.03.2026", "3. März 2026"),
    ("03.04.2026", "4. März 2026"),
    ("33.03.2026", "03.03.2026"),
    ("3. März 2027", "03.03.2026"),
    ("3 Mayıs", "03.03.2026"),
    ("3 Tage", "03.03.2026"),
    ("seit 2018", "seit 2019"),
    ("9:45 Uhr", "9:30 Uhr"),
    ("DE89 3704 0044 0532 0130 01", IBAN),
    ("DE89 3704 0044 0532 0130 0", IBAN),
    ("DE89 3704 0044 0532 0130 000", IBAN),
    ("DE89 3704 0044 0532\u200b 0130 01", IBAN),
    ("１５ €", "14 €"),
    ("DE89 **3704** **0044** **0532** **0130** **01**", IBAN),
    ("DE 89 3704 0044 0532 0130 01", IBAN),
    ("ein Jahr Garantie", "Ein Gerät hat zwei Jahre Garantie."),
    ("1 yıl", "Bir ürün için 2 yıl"),
    ("one month", "three months"),
    ("20 €", "§ 20 BGB"),
    ("2 €", "Siehe [2]."),
    ("14.500 TLdir", "14.000 TL"),
    ("15 gününüz var", "14 gün"),
    ("15 işgünü", "14 iş günü"),
    ("4 Nisana kadar", "3 Nisan"),
    ("7 taksit", "6 taksit"),
    ("60 US$", "50 US$"),
    ("500 zł", "400 zł"),
    ("saat 10'da", "saat 9'da"),
    ("10 AM Monday to Friday", "9 AM Monday to Friday"),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_spellings_of_one_value_support_each_other(one, other):
    assert unsupported(one, [other]) == []
    assert unsupported(one, ["nothing"])
    assert unsupported(other, [one]) == [] or "T10" in other


@pytest.mark.parametrize(("answer", "source"), DIFFERENT)
def test_another_value_is_unsupported(answer, source):
    assert unsupported(answer, [source])


@pytest.mark.parametrize(
    ("answer", "source"),
    [
        ("im März 2026", "03.03.2026"),
        ("am 3. März", "03.03.2026"),
        ("3. März 2026", "Termine 2026: Die Messe beginnt am 3. März."),
        ("250 €", "Preis in Euro | Tarif 1 250"),
        ("10 €", "Gebühren: 5 € 10 € 15 €"),
        ("177 °C", "350°F"),
        ("30 minutes", "half an hour"),
        ("12 Monate", "ein Jahr"),
    ],
)
def test_a_source_may_say_more_or_say_it_in_a_table(answer, source):
    assert unsupported(answer, [source]) == []
    assert unsupported(answer, ["nothing"])


@pytest.mark.parametrize(
    "text",
    [
        "Siehe Abschnitt 3.2.1, z. B. Punkt 4.",
        "1. Anmelden\n2. Tag wählen",
        "Passage 2 may help, e.g. on days off.",
        "Eines Tages, one day.",
        "USt-IdNr. DE123456789",
        "https://example.com/2026/03/03/10kg",
        "Wir öffnen um 9 am Montag.",
        "Sipariş no 1234567890123, or call us at 0800 1234 5678 9012.",
    ],
)
def test_text_without_values_states_none(text):
    assert parse(text).stated == []


def test_findings_are_spelled_as_in_the_answer():
    answer = "Zahlen Sie 14.500 TL in 10–15 Tagen, bis 3. März 2026. Nochmals: 14.500 TL."
    assert unsupported(answer, []) == ["14.500 TL", "10–15 Tagen", "3. März 2026"]


def test_fuzzed_text_is_parsed_without_an_error():
    pieces = [word for pair in SAME + DIFFERENT for text in pair for word in text.split()]
    pieces += [*" \n.,-/:'%€0123456789½İıß²٣\x00\ud800", "9" * 5000, "1.", "0/0", " bin", ".000"]
    generator = random.Random(5)
    for _ in range(1000):
        joint = generator.choice(["", " "])
        text = joint.join(generator.choices(pieces, k=generator.randint(1, 12)))
        parsed = parse(text)
        assert all(0 <= value.start < value.end <= len(parsed.text) for value in parsed.values)
        assert unsupported(text, [text]) == []
