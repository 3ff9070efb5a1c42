import pytest
from django.db import connection
from django_tenants.utils import tenant_context

from accounts.models import AuditEntry
from settings_app.models import TenantSettings
from web.admin.settings import SettingsForm

PATH = "/api/v1/settings"
KEY = "sk-ant-test-0123456789"


def test_the_defaults(api):
    values = api.get(PATH).json()
    names = [f"eval_{m}_{level}_threshold" for m in ("recall", "mrr") for level in ("warning", "critical")]
    assert [values[name] for name in names] == [0.85, 0.70, 0.60, 0.40]
    assert values["eval_auto_after_upload"] is True


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"eval_recall_critical_threshold": 0.9}, "eval_recall_critical_threshold"),
        ({"eval_mrr_warning_threshold": 0.3}, "eval_mrr_critical_threshold"),
        ({"eval_recall_warning_threshold": 85}, "eval_recall_warning_threshold"),
        ({"eval_recall_warning_threshold": "NaN"}, "eval_recall_warning_threshold"),
        ({"eval_judge_model": "claude-haiku-5-5"}, "eval_judge_model"),
        ({"eval_judge_model": "claude-haiku-5-5-20260101"}, "eval_judge_model"),
        ({"eval_recal_warning_threshold": 0.9}, "eval_recal_warning_threshold"),
    ],
)
def test_a_bad_change_is_refused_whole(api, change, named):
    reply = api.patch(PATH, json={"eval_gate_ratio": 0.5} | change)
    assert (reply.status_code, list(reply.json()["fields"])) == (400, [named])
    assert TenantSettings.load().eval_gate_ratio == 0.95


def test_settings_belong_to_one_tenant(api, other_tenant):
    api.patch(PATH, json={"eval_gate_ratio": 0.5})
    with tenant_context(other_tenant):
        assert TenantSettings.load().eval_gate_ratio == 0.95


def test_the_key_is_encrypted_and_never_shown(api, web):
    replies = [api.patch(PATH, json={"anthropic_api_key": KEY}), api.get(PATH), web.get("/admin/settings/")]
    assert replies[1].json()["has_anthropic_api_key"] is True
    with connection.cursor() as cursor:
        cursor.execute("SELECT anthropic_api_key FROM settings_app_tenantsettings")
        stored = cursor.fetchone()[0]
    assert KEY not in "".join([stored, str(list(AuditEntry.objects.values())), *(r.text for r in replies)])
    assert TenantSettings.load().anthropic_api_key == KEY


def test_the_page_takes_a_decimal_comma_and_keeps_the_key(api, web):
    api.patch(PATH, json={"anthropic_api_key": KEY})
    form = SettingsForm(instance=TenantSettings.load()).initial | {"eval_recall_warning_threshold": "0,9"}
    assert web.post("/admin/settings/", form, headers={"accept-language": "de"}).status_code == 302
    assert TenantSettings.objects.values_list("eval_recall_warning_threshold", "anthropic_api_key").get() == (
        0.9,
        KEY,
    )
    web.post("/admin/settings/", form | {"remove_key": "on"}, headers={"accept-language": "tr"})
    assert TenantSettings.load().anthropic_api_key == ""
