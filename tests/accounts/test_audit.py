import ast
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.conf import settings
from django.utils import timezone, translation

from accounts import audit
from accounts.actors import SYSTEM
from accounts.models import AuditEntry
from accounts.roles import Role
from web.admin.identity.audit_words import DETAILS, NOUNS, VERBS


def test_secrets_handed_in_by_mistake_are_not_stored(tenant):
    config = {"url": "https://me:s3cret@hooks.example/s3cret?s3cret", "secret_headers": {"X": "s3cret"}}
    audit.record(SYSTEM, "pipeline.change", anthropic_api_key="s3cret", config=config, input_tokens=7)
    assert AuditEntry.objects.get().details == {
        "anthropic_api_key": audit.HIDDEN,
        "config": {"url": "https://hooks.example", "secret_headers": audit.HIDDEN},
        "input_tokens": 7,
    }


@pytest.mark.parametrize(
    ("query", "targets"),
    [
        ({}, ["newer.pdf", "older-question"]),
        ({"action": "document"}, ["newer.pdf"]),
        ({"search": "OLDER"}, ["older-question"]),
        ({"until": timezone.localdate() - timedelta(days=2)}, ["older-question"]),
        ({"since": timezone.localdate() - timedelta(days=2)}, ["newer.pdf"]),
        ({"since": "0001-01-01", "until": "9999-12-31"}, ["newer.pdf", "older-question"]),
    ],
)
def test_page_and_api_filter_alike(api, web, query, targets):
    AuditEntry.objects.all().delete()
    audit.record(SYSTEM, "question.create", "older-question")
    AuditEntry.objects.update(at=timezone.now() - timedelta(days=5))
    audit.record(SYSTEM, "document.upload", "newer.pdf")
    assert [entry["target"] for entry in api.get("/api/v1/audit", query).json()["results"]] == targets
    assert re.findall(r"newer\.pdf|older-question", web.get("/admin/audit/", query).text) == targets


def test_the_page_shows_actions_in_words_and_text_as_text(web):
    audit.record(SYSTEM, "document.upload", "<b>x</b>", note="<i>y</i>")
    page = web.get("/admin/audit/", {"since": "not a date"}).text
    assert "Document: uploaded" in page
    assert "<b>x" not in page
    assert "<i>y" not in page


def test_times_in_details_are_shown_like_other_times(web):
    audit.record(SYSTEM, "visit.start", until=datetime(2031, 5, 6, 7, 8, tzinfo=UTC))
    page = web.get("/admin/audit/", headers={"Accept-Language": "de"}).text
    assert re.search(r"06\.05\.2031,? 09:08", page)


def test_details_are_shown_in_the_readers_language(web):
    audit.record(SYSTEM, "user.change", role="avs-viewer", live=False, eval_gate_ratio=0.9, granted_hosts=[])
    page = web.get("/admin/audit/", headers={"Accept-Language": "de"}).text
    with translation.override("de"):
        assert f"Rolle: {Role.VIEWER.label}<" in page
    assert "Live: Nein<" in page
    assert "Freigegebene Hosts: –<" in page
    assert ": 0,9<" in page
    assert "eval_gate_ratio" not in page


def test_every_action_and_detail_in_the_code_has_words():
    packages = [
        path.parent for path in settings.BASE_DIR.glob("*/__init__.py") if path.parent.name != "tests"
    ]
    sources = [path.read_text() for package in packages for path in package.rglob("*.py")]
    sources = [source for source in sources if re.search(r"accounts(\.| import )audit", source)]
    lines = re.findall(r"(?:\brecord\(|\baction = ).*", "".join(sources))
    actions = {action for line in lines for action in re.findall(r'"(\w+)\.(\w+)"', line)}
    details = {
        keyword.arg
        for source in sources
        for call in ast.walk(ast.parse(source))
        if isinstance(call, ast.Call) and ast.unparse(call.func) in ("record", "audit.record")
        for keyword in call.keywords
        if keyword.arg
    }
    assert len(actions) > 20
    assert len(details) > 20
    missing = [f"{noun}.{verb}" for noun, verb in actions if noun not in NOUNS or verb not in VERBS]
    assert [*missing, *details - DETAILS.keys()] == [], "Add their words to web/admin/identity/audit_words.py"
