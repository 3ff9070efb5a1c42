"""A catalogue of twenty items, for which keyword search finds every price at rank 1."""

from evaluation.runs.state import published

ITEMS = [f"artikel{letter}x" for letter in "abcdefghijklmnopqrst"]
KEYS = [f"q{number:02}" for number in range(len(ITEMS))]


def price_of(item):
    return f"Der Preis für {item} beträgt laut der gültigen Liste genau zwölf Euro."


CATALOGUE = {
    f"katalog-{part}.md": "\n\n".join(map(price_of, ITEMS[5 * part : 5 * part + 5])) for part in range(4)
}
CHUNKING = {"strategy": "paragraph", "words": 13}
QUESTIONS = [
    {"id": key, "question": f"Was kostet {item}?", "evidence": [{"quote": price_of(item)}]}
    for key, item in zip(KEYS, ITEMS, strict=True)
]


def look_alikes(items):
    """Passages that repeat the questions, and answer none."""
    line = "Was kostet {0}? Das kostet {0} in Filiale {1} bald anders."
    return "\n\n".join(line.format(item, branch) for item in items for branch in range(6))


def newest_run(product):
    return published().filter(product=product).first()


def rankings(missed=0, **ranks):
    """For `submit_rankings`: the first `missed` questions miss, and the rest hit at rank 1 or as given."""
    filler = {"document": "anderes.md", "text": "Etwas anderes."}
    found = {
        key: [filler] * (ranks.get(key, 1) - 1) + [{"text": price_of(item)}]
        for key, item in zip(KEYS, ITEMS, strict=True)
    }
    return found | {key: [filler] for key in KEYS[:missed]}
