import pytest
from django.db import connection

from documents.models import Document, Product
from evaluation.runs.models import Result

URL = "/api/v1/products"


def test_product_comes_with_a_live_pipeline(api):
    assert api.post(URL, json={"slug": "faq", "name": "SSS", "language": "tr"}).status_code == 201
    assert [each["language"] for each in api.get(URL).json()["results"]] == ["tr"]
    assert Product.objects.get().pipelines.get(live=True).slug == "default"


@pytest.mark.parametrize("change", [{"slug": "a b"}, {"language": "xx"}, {"name": ""}])
def test_bad_product_is_refused_by_field(api, product, change):
    reply = api.post(URL, json={"slug": "faq", "name": "FAQ", "language": "de", **change})
    assert (reply.status_code, list(reply.json()["fields"])) == (400, list(change))


def test_another_language_makes_a_run_due_and_another_name_does_not(api, product, upload):
    upload(product, {"a.md": "Text"})
    assert api.patch(f"{URL}/handbook", json={"name": "Neu"}).json()["corpus_version"] == 1
    assert api.patch(f"{URL}/handbook", json={"language": "en"}).json()["corpus_version"] == 2
    assert api.patch(f"{URL}/handbook", json={"slug": "other"}).status_code == 400


def test_admin_makes_up_a_free_short_name(web):
    for _ in range(2):
        web.post("/admin/products/new/", {"name": "Größe & Kılavuz", "language": "de"})
    assert [product.slug for product in Product.objects.all()] == ["groesse-kilavuz", "groesse-kilavuz-2"]


def test_deletion_in_the_admin_needs_the_typed_name(web, product):
    url = f"/admin/products/{product.pk}/delete/"
    web.post(url, {"confirmation": "yes"})
    assert Product.objects.exists()
    web.post(url, {"confirmation": "handbook"})
    assert not Product.objects.exists()


def test_deletion_loads_no_document_and_leaves_no_key_dangling(api, handbook, evaluate, monkeypatch):
    evaluate(handbook)
    for model in (Document, Result):
        monkeypatch.setattr(model, "from_db", None)
    assert api.delete(f"{URL}/handbook").status_code == 204
    connection.check_constraints()
    assert not (Document.with_deleted.exists() or Result.objects.exists())
