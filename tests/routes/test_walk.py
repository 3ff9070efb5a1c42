"""Every route of both sites, with every method, for every kind of caller.

The routes come from the URL resolvers, and who may call them from the other modules of this package.
"""

import logging
import pkgutil
import re
from importlib import import_module
from uuid import UUID

import pytest
from django.conf import settings
from django.db import transaction
from django.urls import URLResolver, get_resolver
from django.urls.converters import IntConverter, UUIDConverter
from django.utils.regex_helper import normalize

import tests.routes
from accounts.roles import Role
from tests.fixtures.clients import admin_client_for, api_client
from tests.fixtures.identity import client_at, operator_client

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
SITES = {"ROUTES": settings.ROOT_URLCONF, "OPERATOR_ROUTES": settings.PUBLIC_SCHEMA_URLCONF}
NOTHING = {IntConverter: "987654321", UUIDConverter: str(UUID(int=1))}
# Django's admin answers every method alike, and decides by the model admin's permissions.
ANY_METHOD = "admin:"


def patterns(resolver, namespace="", path="/"):
    for entry in resolver.url_patterns:
        template, parameters = normalize(entry.pattern.regex.pattern)[0]
        values = {name: sample(entry.pattern, name) for name in parameters}
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from patterns(entry, inner, path + template % values)
        else:
            yield f"{namespace}{entry.name or 'unnamed'}", path + template % values, entry.callback


def sample(pattern, name):
    """A value that the route accepts and that names nothing, or the first of its fixed choices."""
    converter = pattern.converters.get(name)
    if choices := re.search(rf"\(\?P<{name}>\(?(?:\?:)?(\w+)[|)]", pattern.regex.pattern):
        return choices[1]
    return NOTHING.get(type(converter), "987654321")


def routes(table):
    """Name and path of each route that requests can reach: an earlier one at the same path hides it."""
    resolver = get_resolver(SITES[table])
    return [(name, path) for name, path, view in patterns(resolver) if resolver.resolve(path).func is view]


def classified(table):
    found = {}
    for module in pkgutil.iter_modules(tests.routes.__path__):
        if not module.name.startswith("test_"):
            for name, roles in getattr(import_module(f"tests.routes.{module.name}"), table, {}).items():
                assert found.setdefault(name, roles) == roles, f"{name} is classified in two ways"
    return found


def answer(client, method, path):
    """What one request leads to, with everything that it changed taken back."""
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    client.raise_request_exception = False
    with transaction.atomic():
        body = "{}" if is_api(path) and method != "GET" else ""
        reply = client.generic(method, path, body, "application/json" if body else "text/plain")
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.load(cookies)
    to_sign_in = reply.status_code == 302 and reply["Location"].startswith(f"{settings.LOGIN_URL}?next=")
    return "sign in" if to_sign_in else reply.status_code


def is_api(path):
    return path.startswith(("/api/", "/admin/evaluation/"))


def is_right(got, name, path, roles, method, role):
    needed = roles.get(method) or (
        roles.get("POST", roles.get("GET")) if name.startswith(ANY_METHOD) else None
    )
    nobody = 401 if is_api(path) else "sign in"
    if needed is None:
        return got == 405 or (role is None and got == nobody)
    if needed != "public" and role is None:
        return got == nobody
    if needed != "public" and not role.includes(Role(needed)):
        return got == 403
    # 503: some routes ask a worker, and none runs here.
    return got not in ("sign in", 401, 403, 405, 500)


def walk(table, client, role, *, token=False, pages=True):
    roles = classified(table)
    wrong = []
    for name, path in routes(table):
        if not (pages or is_api(path)):
            continue
        for method in METHODS if name in roles else []:
            if name.startswith(ANY_METHOD) and method not in roles[name] and role is not None:
                continue
            # Pages know nothing of tokens.
            as_role = None if token and not is_api(path) else role
            got = answer(client, method, path)
            if not is_right(got, name, path, roles[name], method, as_role):
                wrong.append(f"{method} {path} ({name}, for {roles[name].get(method)}): {got}")
    assert not wrong, "\n".join(wrong)


@pytest.fixture(autouse=True)
def _log_errors_only():
    logging.disable(logging.WARNING)
    yield
    logging.disable(logging.NOTSET)


@pytest.mark.parametrize("table", SITES)
def test_every_route_is_classified(table):
    names = {name for name, _path in routes(table)}
    assert sorted(names - classified(table).keys()) == [], f"Add these to {table} in tests/routes/"
    assert sorted(classified(table).keys() - names) == [], "These routes do not exist"


def test_no_login(tenant, stranger):
    walk("ROUTES", stranger, None)


@pytest.mark.parametrize("role", Role)
def test_a_user(tenant, work, product, role):
    walk("ROUTES", admin_client_for(tenant, role), role)


@pytest.mark.parametrize("role", Role)
def test_a_token(tenant, work, product, role):
    walk("ROUTES", api_client(tenant, role), role, token=True, pages=role == Role.ADMIN)


def with_credentials(domain, token_client, cookie_client):
    client = client_at(domain, authorization=token_client.defaults["HTTP_AUTHORIZATION"])
    client.cookies.update(cookie_client.cookies)
    return client


def test_another_tenants_token(tenant, other_tenant, api):
    foreign = api_client(other_tenant, Role.ADMIN)
    assert foreign.get("/api/v1/me").status_code == 200
    foreign.defaults["HTTP_HOST"] = api.defaults["HTTP_HOST"]
    walk("ROUTES", foreign, None)


def test_another_tenants_cookie(tenant, other_tenant, web):
    foreign = admin_client_for(other_tenant, Role.ADMIN)
    assert foreign.get("/api/v1/me").status_code == 200
    foreign.defaults["HTTP_HOST"] = web.defaults["HTTP_HOST"]
    walk("ROUTES", foreign, None)


def test_no_login_at_the_operators_site(tenant):
    walk("OPERATOR_ROUTES", client_at(settings.AVS_BASE_DOMAIN), None)


@pytest.mark.parametrize("role", Role)
def test_an_operator(tenant, role):
    walk("OPERATOR_ROUTES", operator_client(role), role)


def test_a_tenants_token_and_cookie_at_the_operators_site(api, web):
    walk("OPERATOR_ROUTES", with_credentials(settings.AVS_BASE_DOMAIN, api, web), None)
