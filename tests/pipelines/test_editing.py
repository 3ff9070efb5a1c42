"""Pipelines through the API and the admin."""

import pytest
from django.urls import reverse

from accounts.models import AuditEntry
from pipelines.editing import make_live
from pipelines.models import Pipeline
from pipelines.products import create_product
from tenants.errors import Conflict
from tests.fixtures.pipelines import SMALL_EMBEDDER

URL = "/api/v1/products/handbook/pipelines"

pytestmark = pytest.mark.usefixtures("product")


def test_a_product_comes_with_a_live_default(api, actor):
    [default] = api.get(URL).json()["results"]
    offered = api.get("/api/v1/models").json()
    assert (default["slug"], default["live"], default["retriever"]) == ("default", True, "hybrid")
    assert (default["embedder"], default["ranker"]) == (offered["embedders"][0], offered["rankers"][0])
    with pytest.raises(Conflict, match="Another product"):
        create_product(actor, "handbook", "Again", "de")


def test_create_change_and_delete(api_as):
    api = api_as("avs-editor")
    body = {"slug": "small", "chunking": {"strategy": "fixed", "words": 100, "overlap": 20}, "ranker": None}
    created = api.post(URL, json=body | {"live": True})
    assert created.status_code == 201
    assert created.json().items() >= (body | {"kind": "builtin", "live": False, "candidates": 10}).items()

    changed = api.patch(f"{URL}/small", json={"chunking": {"words": 50}}).json()
    assert changed == created.json() | {"chunking": {"strategy": "fixed", "words": 50, "overlap": 20}}
    assert api.get(f"{URL}/small").json() == changed
    assert api.delete(f"{URL}/small").status_code == 204
    assert api.get(f"{URL}/small").status_code == 404
    assert AuditEntry.objects.filter(action__startswith="pipeline.", target="small").count() == 3


def test_the_live_pipeline_is_copied_and_not_changed(api):
    default = api.get(f"{URL}/default").json()
    assert api.patch(f"{URL}/default", json={"candidates": 20}).status_code == 409
    assert api.delete(f"{URL}/default").status_code == 409
    assert api.post(URL, json=default | {"slug": "copy"}).status_code == 201
    make_live(Pipeline.objects.get(slug="copy"))
    assert api.delete(f"{URL}/copy").status_code == 409
    assert api.delete(f"{URL}/default").status_code == 204


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"slug": "Big"}, "lower-case"),
        ({"kind": "yaml"}, "kind"),
        ({"embedder": "stranger/model"}, "embedder"),
        ({"embedder": None}, "embedder"),
        ({"ranker": SMALL_EMBEDDER}, "ranker"),
        ({"ranker": ["a"]}, "ranker"),
        ({"retriever": {}}, "retriever"),
        ({"candidates": True}, "candidates"),
        ({"candidates": 101}, "from 1 to 100"),
        ({"chunking": None}, "chunking"),
        ({"chunking": {"size": 3}}, "chunking.size"),
        ({"chunking": {"words": "many"}}, "words"),
        ({"chunking": {"strategy": "fixed", "words": 10, "overlap": 10}}, "overlap"),
        ({"prompt": 5}, "prompt"),
        ({"top_k": 5}, "top_k"),
        ({"kind": "submission", "ranker": None}, "no settings"),
    ],
)
def test_bad_settings_name_their_cause(api, body, cause):
    reply = api.post(URL, json={"slug": "new"} | body)
    assert reply.status_code == 400
    assert cause in reply.json()["detail"]
    assert Pipeline.objects.count() == 1


def test_a_short_name_that_is_taken_is_a_conflict(api):
    api.post(URL, json={"slug": "new"})
    for reply in (api.post(URL, json={"slug": "default"}), api.patch(f"{URL}/new", json={"slug": "default"})):
        assert (reply.status_code, reply.json()["detail"]) == (409, "Another pipeline has this short name.")


def test_outside_pipelines_need_an_admin(api_as):
    editor, admin = api_as("avs-editor"), api_as("avs-admin")
    body = {"slug": "ci", "kind": "submission"}
    assert editor.post(URL, json=body).status_code == 403
    assert admin.post(URL, json=body).status_code == 201
    assert editor.patch(f"{URL}/ci", json={"kind": "builtin"}).status_code == 403
    assert admin.patch(f"{URL}/ci", json={"kind": "builtin"}).status_code == 400
    assert editor.delete(f"{URL}/ci").status_code == 403
    assert admin.delete(f"{URL}/ci").status_code == 204


def test_the_admin_copies_changes_and_deletes(web_as):
    web, default = web_as("avs-editor"), Pipeline.objects.get()
    assert "Paragraphs of up to 250 words" in web.get(reverse("pipelines")).text
    assert (
        reverse("pipeline-change", args=[default.pk])
        not in web.get(reverse("pipeline", args=[default.pk])).text
    )

    copy_url = reverse("pipeline-copy", args=[default.pk])
    values = web.get(copy_url).context["form"].initial
    refused = web.post(copy_url, values | {"strategy": "fixed", "overlap": 250})
    assert list(refused.context["form"].errors) == ["overlap"]
    assert web.post(copy_url, values).status_code == 302
    twin = Pipeline.objects.get(slug="default-2")
    assert (twin.config, twin.live) == (default.config, False)

    web.post(reverse("pipeline-change", args=[twin.pk]), values | {"ranker": ""})
    twin.refresh_from_db()
    assert twin.config["ranker"] is None
    assert "cannot be changed" in web.post(reverse("pipeline-change", args=[default.pk]), values).text
    for pipeline in (twin, default):
        web.post(reverse("pipeline-delete", args=[pipeline.pk]))
    assert list(Pipeline.objects.all()) == [default]
