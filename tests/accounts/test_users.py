import re
import time

import pytest
from django.utils import translation

from accounts import audit, emails
from accounts.actors import SYSTEM
from accounts.models import AuditEntry, User
from accounts.roles import Role
from accounts.users import remove_user, set_role
from tenants.errors import Conflict
from tests.fixtures.identity import add_member, choose_password, follow_link, is_signed_in, sign_in

BOB = {"email": "Bob@Example.org", "role": "avs-editor"}


@pytest.mark.parametrize("front", ["page", "api"])
def test_an_invited_user_chooses_a_password_and_has_their_role(web, api, mailoutbox, front):
    reply = web.post("/admin/users/invite/", BOB) if front == "page" else api.post("/api/v1/users", json=BOB)
    [email] = mailoutbox
    link = re.search(r"http\S+", email.body)[0]
    assert email.to == ["bob@example.org"]
    assert link in reply.text
    assert "no-store" in reply["Cache-Control"]
    assert link.split("=")[1] not in str(list(AuditEntry.objects.values()))

    client, path = follow_link(link)
    assert [client.get(path).status_code for _ in range(2)] == [200, 200]
    choose_password(client, path)
    assert client.get("/api/v1/me").json() == {"name": "bob@example.org", "role": "avs-editor"}
    assert client.get(path).status_code == 404


def test_an_email_is_in_its_readers_language(api, mailoutbox, monkeypatch):
    monkeypatch.setattr(emails, "_", lambda text: f"{translation.get_language()} {text}")
    api.post("/api/v1/users", json=BOB | {"language": "tr"}, headers={"Accept-Language": "de"})
    assert mailoutbox[0].subject.startswith("tr ")


def test_the_admin_learns_that_no_email_went_out(api, monkeypatch):
    def refuse(message):
        raise ConnectionRefusedError

    monkeypatch.setattr("django.core.mail.EmailMessage.send", refuse)
    reply = api.post("/api/v1/users", json=BOB).json()
    assert reply["email_sent"] is False
    client, path = follow_link(reply["invitation_link"])
    assert client.get(path).status_code == 200


@pytest.mark.parametrize(
    "body",
    [{"email": "ADA@example.org"}, {"email": "avs-it:ada@example.org"}, {"role": "king"}, {"language": "xx"}],
)
def test_a_bad_invitation_names_its_field(api, body):
    add_member()
    reply = api.post("/api/v1/users", json=BOB | body)
    assert (reply.status_code, list(reply.json()["fields"])) == (400, list(body))


def test_a_new_invitation_voids_the_old_one_and_ends_once_the_user_has_joined(api):
    first = api.post("/api/v1/users", json=BOB).json()
    again = f"/api/v1/users/{first['id']}/invitation"
    second = api.post(again).json()
    assert choose_password(*follow_link(first["invitation_link"])).status_code == 404
    assert choose_password(*follow_link(second["invitation_link"])).status_code == 302
    assert api.post(again).status_code == 409


def test_a_user_can_be_sent_back_but_not_with_another_address(api):
    address = f"/api/v1/users/{add_member().pk}"
    user = api.get(address).json()
    assert api.patch(address, json=user).status_code == 200
    assert list(api.patch(address, json=user | {"email": "new@example.org"}).json()["fields"]) == ["email"]


def test_a_new_role_and_a_removal_take_effect_at_once(api, web, stranger):
    add_member()
    bob = add_member("bob@example.org")
    sign_in(stranger, bob.email)
    assert api.patch(f"/api/v1/users/{bob.pk}", json={"role": "avs-editor"}).json()["role"] == "avs-editor"
    assert stranger.get("/admin/users/").status_code == 403
    web.post(f"/admin/users/{bob.pk}/", {"role": "avs-admin"})
    assert bob.email in stranger.get("/admin/users/").text
    web.post(f"/admin/users/{bob.pk}/remove/")
    assert not is_signed_in(stranger)
    assert [entry.action for entry in audit.entries(action="user")] == ["user.remove", *["user.change"] * 2]


def test_the_last_admin_stays_even_while_another_is_invited(api, stranger):
    ada = add_member()
    invited = api.post("/api/v1/users", json=BOB | {"role": "avs-admin"}).json()
    sign_in(stranger)
    assert api.delete(f"/api/v1/users/{ada.pk}").status_code == 409
    assert api.patch(f"/api/v1/users/{ada.pk}", json={"role": "avs-viewer"}).status_code == 409
    assert "must remain" in stranger.post(f"/admin/users/{ada.pk}/", {"role": "avs-editor"}).text
    choose_password(*follow_link(invited["invitation_link"]))
    assert api.delete(f"/api/v1/users/{ada.pk}").status_code == 204


@pytest.mark.parametrize("leave", [remove_user, lambda actor, user: set_role(actor, user, Role.VIEWER)])
def test_of_two_admins_who_leave_at_once_one_stays(race, monkeypatch, leave):
    ada, bob = add_member(), add_member("bob@example.org")
    # Holds each transaction open after its check, which is where a race would slip through.
    monkeypatch.setattr(audit, "record", lambda *args, **details: time.sleep(0.2))
    outcomes = race(lambda: leave(SYSTEM, ada), lambda: leave(SYSTEM, bob))
    assert {type(outcome) for outcome in outcomes} == {type(None), Conflict}
    assert User.objects.filter(role=Role.ADMIN).count() == 1


def test_the_list_takes_no_query_per_user(web, django_assert_max_num_queries):
    for number in range(20):
        add_member(f"user{number}@example.org")
    with django_assert_max_num_queries(10):
        assert "user19@example.org" in web.get("/admin/users/").text
