"""What a run is given to ask."""

import json

import pytest
from django.conf import settings as django_settings
from django.core.exceptions import ValidationError
from django_tenants.utils import tenant_context

from pipelines.products import create_product
from questions.editing import change_question, delete_question
from questions.models import QuestionVersion
from questions.parsing import spec_from_json
from questions.sources import questions_for_run
from questions.versions import freeze


@pytest.fixture
def fallback(actor, settings):
    settings.FALLBACK_QUESTIONS_FILE = django_settings.BASE_DIR / "tests/evaluation/test_questions.json"
    return create_product(actor, "fallback", "Fallback", "de")


def test_only_what_a_score_depends_on_breaks_the_pairing(product, actor, make_question):
    question = make_question(product, "Was?", "x", "y")

    def version(**changes):
        change_question(actor, question, changes)
        return questions_for_run(product)[1][0]

    first = version()
    assert version() == first
    retagged = version(tags=["a"], reference_answer="B", evidence=[{"quote": "y"}, {"quote": "x"}])
    assert retagged != first
    assert retagged.scoring_digest == first.scoring_digest
    assert version(evidence=[{"quote": "x"}]).scoring_digest != first.scoring_digest
    delete_question(actor, question)
    assert QuestionVersion.objects.get(pk=first.pk).spec() == first.spec()


def test_a_pull_requests_question_pairs_with_its_stored_twin(product, upload, make_question):
    upload(product, {"Preise.md": "Der Tarif Basis kostet 49 Euro im Monat."})
    piece = {"document": "preise", "quote": "49 Euro"}
    make_question(product, "Preis?", piece)
    spec = spec_from_json({"question": "Preis?", "evidence": [piece]})
    assert freeze(product, [spec]) == questions_for_run(product)[1]


def test_a_product_without_active_questions_falls_back_to_the_file(fallback, actor, make_question):
    question = make_question(fallback, "Was?", id="own", active=False)
    source, versions = questions_for_run(fallback)
    assert (source, [each.key for each in versions]) == ("file", ["returns", "shipping"])
    change_question(actor, question, {"active": True})
    source, versions = questions_for_run(fallback)
    assert (source, [each.key for each in versions]) == ("database", ["own"])


def test_fallback_entries_must_name_both_the_tenant_and_the_product(fallback, product, actor, other_tenant):
    assert questions_for_run(product)[1] == []
    with tenant_context(other_tenant):
        assert questions_for_run(create_product(actor, "fallback", "Fallback", "de"))[1] == []


def test_a_wrong_fallback_entry_is_named_to_its_owner_alone(fallback, product, settings, tmp_path):
    settings.FALLBACK_QUESTIONS_FILE = tmp_path / "questions.json"
    settings.FALLBACK_QUESTIONS_FILE.write_text(json.dumps([{"tenant": "acme", "product": "fallback"}]))
    assert questions_for_run(product)[1] == []
    with pytest.raises(ValidationError, match=r"Entry 1 of questions\.json"):
        questions_for_run(fallback)
