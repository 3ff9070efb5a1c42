import random
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone
from django_tenants.utils import tenant_context

from documents.corpus import CorpusDocument
from documents.extraction.extracted import from_pages
from documents.models import CorpusEntry, Product, Text
from documents.switching import delete_documents
from documents.texts import store_texts, text_hash
from pipelines import upkeep
from pipelines.builtin import embedder, indexing, ranker, warm
from pipelines.config import parse_config
from pipelines.models import Embedding, Pipeline, RankerScore, Split
from pipelines.searching import SearchError, open_search
from tests.fixtures.pipelines import FACTS, SMALL, WORDS_ONLY, search_with

QUESTIONS = ["How many days of holiday do employees get?", "Where are bicycles parked?"]


@pytest.fixture
def handbook(product, upload):
    Product.objects.update(language="en")
    upload(product, FACTS)
    return product


def ranking(search, questions=QUESTIONS):
    return [[(p.document, p.text, p.score) for p in found.passages] for found in search.retrieve(questions)]


def place(product, *documents):
    """Put texts straight into the corpus, as version 1."""
    for document, text in documents:
        CorpusEntry.objects.create(
            product=product,
            name=document.name,
            text_hash=store_texts([text])[0],
            page_starts=list(document.page_starts),
            since=1,
        )


@pytest.mark.parametrize("ranked", [True, False])
@pytest.mark.parametrize(
    "settings",
    [{"retriever": "bm25"}, {"retriever": "dense"}, {"fusion": "scores"}, {"fusion": "ranks"}],
)
def test_every_retriever_finds_the_right_paragraph(handbook, settings, ranked):
    search = search_with(handbook, **settings, **({} if ranked else {"ranker": None}))
    holiday, bicycles = search.retrieve(QUESTIONS)
    assert holiday.passages[0].text == "Employees get thirty days of paid holiday a year."
    assert bicycles.passages[0].document == "office.txt"
    assert {p.text for p in holiday.passages} == {p.text for p in holiday.candidates}
    assert [p.score for p in holiday.passages] == sorted((p.score for p in holiday.passages), reverse=True)


def test_ten_passages_come_back_of_more_candidates(product, upload):
    upload(product, {f"{n:02}.txt": f"Room {n} has a window." for n in range(30)})
    for settings in ({}, {"ranker": None}):
        [found] = search_with(product, candidates=15, **settings).retrieve(["Which room?"])
        assert (len(found.passages), len(found.candidates)) == (10, 15)


def test_copies_are_ordered_by_document_name(product, upload):
    for name in ("c.txt", "a.txt", "b.txt"):
        upload(product, {name: "The canteen opens at noon."})
        [found] = search_with(product).retrieve(["When does the canteen open?"])
    assert [p.document for p in found.passages] == ["a.txt", "b.txt", "c.txt"]


def test_a_question_without_words_and_an_empty_corpus_retrieve_nothing(handbook, actor):
    assert ranking(search_with(handbook, retriever="bm25"), ["???"]) == [[]]
    assert len(ranking(search_with(handbook), ["???"])[0]) == 6
    delete_documents(actor, handbook, list(handbook.documents.values_list("pk", flat=True)))
    search = search_with(handbook)
    assert search.prepare(1).ready
    assert ranking(search) == [[], []]


def test_a_second_worker_computes_nothing_and_reports_the_same_cost(handbook, computed):
    first = search_with(handbook).retrieve(QUESTIONS)
    warm.clear()
    for texts in computed.values():
        texts.clear()
    second = search_with(handbook).retrieve(QUESTIONS)
    assert computed["embed"] == computed["score"] == []
    assert [replace(found, seconds=0) for found in first] == [replace(found, seconds=0) for found in second]
    assert second[0].seconds > sum(RankerScore.objects.values_list("seconds", flat=True)) / 4


def test_an_upload_costs_only_its_own_passages(handbook, upload, computed):
    search_with(handbook).retrieve(QUESTIONS)
    for texts in computed.values():
        texts.clear()
    upload(handbook, {"new.txt": "Dogs are welcome."})
    search_with(handbook).retrieve(QUESTIONS)
    assert computed == {
        "embed": ["Dogs are welcome."],
        "count": ["Dogs are welcome."],
        "score": ["Dogs are welcome."] * 2,
    }


def test_an_index_that_followed_changes_equals_a_new_one(product, upload, actor):
    draw = random.Random(7)
    words = " ".join(QUESTIONS).split()

    def text():
        return "\n\n".join(" ".join(draw.choices(words, k=5)) + "." for _ in range(draw.randint(1, 3)))

    followed = {}
    for _ in range(8):
        upload(product, {f"{draw.randrange(6)}.txt": text() for _ in range(2)})
        if draw.random() < 0.4:
            delete_documents(actor, product, [product.documents.order_by("name").first().pk])
        followed[product.corpus_version] = ranking(search_with(product, ranker=None))
    for version in draw.sample(sorted(followed), len(followed)):
        assert ranking(search_with(product, version, ranker=None)) == followed[version]
    for version, expected in followed.items():
        warm.clear()
        assert ranking(search_with(product, version, ranker=None)) == expected


def test_tenants_with_equal_keys_share_nothing(handbook, other_tenant):
    assert ranking(search_with(handbook))[0]
    with tenant_context(other_tenant):
        handbook.save(force_insert=True)
        place(handbook, (CorpusDocument("theirs.txt", ""), "Our holiday is short."))
        assert not Embedding.objects.exists()
        assert [p.document for p in search_with(handbook).passages(None)] == ["theirs.txt"]


def test_passages_know_their_pages(product):
    pdf = from_pages(["Page one ends.\n\nThis runs over", "", "an empty page.", "The last page."])
    paged = CorpusDocument("a.pdf", "", pdf.page_starts)
    place(product, (paged, pdf.text), (CorpusDocument("b.txt", ""), "No pages."))
    search = search_with(product, 1, **WORDS_ONLY)
    assert [p.pages for p in search.passages("a.pdf")] == [(1,), (1, 3), (4,)]
    assert [(p.text, p.pages) for p in search.passages("b.txt")] == [("No pages.", ())]
    assert len(search.passages("missing.txt")) == 0


def test_semantic_chunking_separates_topics(product, upload):
    cats = "Cats purr when happy. Kittens play with wool. A cat sleeps all day. Cats hunt mice."
    taxes = (
        "Income tax is due in May. Tax returns need receipts. The tax office audits firms. Tax rates rose."
    )
    upload(product, {"a.txt": f"{cats} {taxes}"})
    search = search_with(product, chunking={"strategy": "semantic", "words": 100}, **WORDS_ONLY)
    assert [p.text for p in search.passages(None)] == [cats, taxes]


def test_indexing_and_ranking_come_in_slices(handbook, monkeypatch):
    monkeypatch.setattr(embedder, "_SLICE_CHARACTERS", 1)
    monkeypatch.setattr(ranker, "_SLICE_CHARACTERS", 1)
    steps = []
    while not (progress := search_with(handbook).prepare(0)).ready:
        steps.append(progress.done)
    assert steps == sorted(steps)
    assert set(steps) == set(range(6))

    search = search_with(handbook)
    assert len(search.retrieve_some(QUESTIONS)) == 1
    assert len(search.retrieve_some(QUESTIONS)) == 2


def test_too_many_passages_are_refused_before_any_is_embedded(handbook, monkeypatch):
    monkeypatch.setattr(indexing, "MAX_PASSAGES", 5)
    for _ in range(2):
        with pytest.raises(SearchError, match="more than 5 passages"):
            search_with(handbook).prepare(10)
    assert not Embedding.objects.exists()


def test_indexes_beyond_the_memory_limit_are_dropped(handbook, settings):
    settings.AVS_INDEX_MEMORY_MB = 0
    for words in (3, 4, 5):
        assert ranking(search_with(handbook, chunking={"words": words}, **WORDS_ONLY))[0]
    assert len(warm._shelves) == 1


def test_two_indexes_too_large_to_keep_both_are_finished_in_turns(handbook, settings):
    settings.AVS_INDEX_MEMORY_MB = 0
    waiting = [3, 4]
    for _ in range(10):
        waiting = [
            words
            for words in waiting
            if not search_with(handbook, chunking={"words": words}, **WORDS_ONLY).prepare(0).ready
        ]
    assert waiting == []


def test_an_abandoned_index_does_not_keep_its_place(handbook, settings, monkeypatch):
    settings.AVS_INDEX_MEMORY_MB = 0
    monkeypatch.setattr(warm, "_ABANDONED_SECONDS", 0)
    assert not search_with(handbook, chunking={"words": 3}, **WORDS_ONLY).prepare(0).ready
    assert ranking(search_with(handbook, **WORDS_ONLY))[0]
    assert len(warm._shelves) == 1


def test_a_frozen_pipeline_keeps_its_language(handbook):
    handbook.refresh_from_db()
    frozen = Pipeline(product=handbook, config=WORDS_ONLY).frozen()
    handbook.language = "tr"
    assert ranking(open_search(None, frozen, handbook, handbook.corpus_version), ["parking"])[0]
    assert not ranking(search_with(handbook, **WORDS_ONLY), ["parking"])[0]


def test_any_search_drops_all_of_the_tenants_indexes_that_hold_erased_text(handbook):
    warm.clear()
    for words in (3, 4):
        ranking(search_with(handbook, chunking={"words": words}, **WORDS_ONLY))
    erased = text_hash(FACTS["office.txt"])
    Text.objects.filter(hash=erased).update(content="")
    upkeep.forget([erased])
    ranking(search_with(handbook, **WORDS_ONLY))
    assert not any("canteen" in text for shelf in warm._shelves.values() for text in shelf.index.texts)


def test_forgetting_a_text_drops_what_derives_from_it_alone(handbook, upload):
    own, shared = FACTS["office.txt"].split("\n\n")
    upload(handbook, {"copy.txt": shared})
    search_with(handbook).retrieve(QUESTIONS)
    erased = text_hash(FACTS["office.txt"])
    Text.objects.filter(hash=erased).update(content="")

    assert upkeep.forget([erased]) == {text_hash(own)}
    assert len(search_with(handbook).passages("office.txt")) == 0
    for stored in (Split, Embedding, RankerScore):
        assert not stored.objects.filter(text_hash__in=[erased, text_hash(own)]).exists()
    assert Embedding.objects.filter(text_hash=text_hash(shared)).exists()


def test_trimming_keeps_what_the_next_run_reads(handbook, upload, computed):
    Pipeline.objects.update(config=parse_config(SMALL).as_json())
    search_with(handbook).retrieve([*QUESTIONS, "Asked only once?"])
    search_with(handbook, chunking={"strategy": "none"}).retrieve(QUESTIONS)
    upload(handbook, {"travel.txt": "Nobody travels."})
    search_with(handbook).retrieve(QUESTIONS)
    asked, today = list(map(text_hash, QUESTIONS)), timezone.localdate()

    assert upkeep.trim(today - timedelta(days=1), asked) == 0
    assert upkeep.trim(today + timedelta(days=2), asked) > 0
    assert (Embedding.objects.count(), RankerScore.objects.count()) == (5 + 2, 5 * 2)
    warm.clear()
    computed["embed"].clear(), computed["score"].clear()
    search_with(handbook).retrieve(QUESTIONS)
    assert computed["embed"] == computed["score"] == []

    Pipeline.objects.update(config=parse_config(WORDS_ONLY).as_json())
    upkeep.trim(today + timedelta(days=2), asked)
    assert (Embedding.objects.count(), RankerScore.objects.count()) == (0, 0)
