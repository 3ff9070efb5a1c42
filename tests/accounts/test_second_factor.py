import re

import pytest
from django.core.management import call_command
from django.db import connection

from accounts import second_factor
from accounts.links import Purpose, issue_link
from accounts.models import User
from tests.fixtures.clients import TenantClient
from tests.fixtures.identity import (
    PASSWORD,
    add_member,
    choose_password,
    follow_link,
    is_signed_in,
    sign_in,
    totp_code,
)

CODE = "/admin/login/code/"


def shown(page, name):
    return re.search(rf'id="{name}">([^<]+)<', page.text)[1]


def enrolled(**options):
    user, seed = add_member(**options), second_factor.new_seed()
    user.codes = second_factor.enable(user, seed, totp_code(seed))
    return user


@pytest.fixture
def ada(tenant):
    return enrolled()


def signs_in_with(tenant, code):
    client = TenantClient(tenant)
    sign_in(client)
    client.post(CODE, {"code": code})
    return is_signed_in(client)


def test_setting_it_up_needs_the_password_and_a_code(tenant, stranger):
    add_member()
    sign_in(stranger)
    path = "/admin/account/second-factor/"
    seed = shown(stranger.get(path), "seed")
    assert "code is wrong" in stranger.post(path, {"password": PASSWORD, "code": "x"}).text
    assert "password is wrong" in stranger.post(path, {"password": "x", "code": totp_code(seed)}).text
    done = stranger.post(path, {"password": PASSWORD, "code": totp_code(seed)})
    assert len(shown(done, "secret").split()) == 10
    assert signs_in_with(tenant, totp_code(seed, 1))


def test_the_password_alone_opens_nothing(ada, stranger):
    reply = sign_in(stranger, path="/admin/login/?next=/admin/users/")
    assert not is_signed_in(stranger)
    assert stranger.get("/api/v1/me").status_code == 401
    code = totp_code(ada.totp_seed, 1)
    assert stranger.post(reply["Location"], {"code": f"{code[:3]} {code[3:]}"})["Location"] == "/admin/users/"


def test_a_code_alone_opens_nothing(ada, stranger):
    stranger.post(CODE, {"code": totp_code(ada.totp_seed, 1)})
    assert not is_signed_in(stranger)


def test_a_reset_link_does_not_skip_it(ada):
    client, path = follow_link(issue_link(ada, Purpose.RESET))
    assert choose_password(client, path, "another fine phrase")["Location"].startswith(CODE)
    assert not is_signed_in(client)


def test_a_new_password_voids_a_half_finished_sign_in(ada, stranger):
    sign_in(stranger)
    ada.set_password("another fine phrase")
    ada.save()
    stranger.post(CODE, {"code": ada.codes[0]})
    assert not is_signed_in(stranger)


def test_each_code_works_once(ada, tenant):
    for code in (totp_code(ada.totp_seed, 1), ada.codes[3].upper()):
        assert [signs_in_with(tenant, code) for _ in range(2)] == [True, False]
    assert not signs_in_with(tenant, totp_code(ada.totp_seed, 5))


def test_a_code_works_once_in_a_race(race):
    user = enrolled()
    code = totp_code(user.totp_seed, 1)
    outcomes = race(*[lambda: second_factor.check_code(User.objects.get(pk=user.pk), code)] * 4)
    assert outcomes.count(None) == 1


def test_signing_in_again_gives_no_further_guesses(ada, tenant):
    assert not any(signs_in_with(tenant, "wrong") for _ in range(5))
    assert not signs_in_with(tenant, totp_code(ada.totp_seed, 1))


def test_neither_seed_nor_recovery_codes_are_stored_in_the_clear(ada):
    with connection.cursor() as cursor:
        cursor.execute("SELECT u::text FROM accounts_user u")
        [(row,)] = cursor.fetchall()
    assert ada.totp_seed not in row
    assert not any(code in row or code.replace("-", "") in row for code in ada.codes)


def test_a_user_removes_their_device_with_a_code(ada, stranger):
    stranger.force_login(ada)
    for code, kept in [("wrong", True), (ada.codes[0], False)]:
        stranger.post("/admin/account/second-factor/remove/", {"code": code})
        assert User.objects.get(pk=ada.pk).has_second_factor is kept


@pytest.mark.parametrize("front", ["page", "api"])
def test_an_admin_removes_a_lost_device(ada, web, api, stranger, front):
    if front == "page":
        web.post(f"/admin/users/{ada.pk}/forget-device/")
    else:
        api.delete(f"/api/v1/users/{ada.pk}/second-factor")
    sign_in(stranger)
    assert is_signed_in(stranger)


def test_an_operator_gets_in_only_with_a_device_and_the_command_replaces_a_lost_one(tenant):
    for options in ([], ["--lost-device"]):
        client, path = follow_link(call_command("add_operator", "op@example.org", *options))
        setup = client.get(choose_password(client, path)["Location"])
        assert not is_signed_in(client)
        done = client.post(CODE, {"code": totp_code(shown(setup, "seed"))})
        assert "recovery codes" in done.text
        assert "Create a tenant" in client.get("/admin/").text
