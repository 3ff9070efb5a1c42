import pytest
from cryptography.fernet import Fernet
from django.core.management import CommandError, call_command
from django_tenants.utils import schema_context, tenant_context

from accounts.models import User
from settings_app.models import TenantSettings
from tenants.models import Tenant
from tests.fixtures.identity import add_member


def test_after_rotation_the_new_key_alone_reads_every_schema(tenant, other_tenant, settings):
    TenantSettings(anthropic_api_key="key-of-acme").save()
    with tenant_context(other_tenant):
        TenantSettings(anthropic_api_key="key-of-other").save()
    with schema_context("public"):
        add_member(totp_seed="SEED")
    Tenant.objects.filter(pk=other_tenant.pk).update(state="suspended")

    new = call_command("rotate_keys", "--new-key")
    settings.AVS_ENCRYPTION_KEYS = [new, *settings.AVS_ENCRYPTION_KEYS]
    assert "anew: 3." in call_command("rotate_keys")
    settings.AVS_ENCRYPTION_KEYS = [new]

    assert TenantSettings.load().anthropic_api_key == "key-of-acme"
    with tenant_context(other_tenant):
        assert TenantSettings.load().anthropic_api_key == "key-of-other"
    with schema_context("public"):
        assert User.objects.get().totp_seed == "SEED"


def test_a_secret_that_no_key_reads_is_named_and_kept(tenant, settings):
    TenantSettings(anthropic_api_key="key-of-acme").save()
    old, settings.AVS_ENCRYPTION_KEYS = settings.AVS_ENCRYPTION_KEYS, [Fernet.generate_key().decode()]
    with pytest.raises(CommandError, match=r"acme: .*anthropic_api_key"):
        call_command("rotate_keys")
    settings.AVS_ENCRYPTION_KEYS = old
    assert TenantSettings.load().anthropic_api_key == "key-of-acme"
