import pytest
from django.core.management import CommandError

from tenants import provisioning
from tenants.context import served_tenants
from tenants.models import Tenant


def test_a_tenant_that_cannot_be_migrated_holds_up_no_other(tenant, other_tenant, monkeypatch):
    def migrate(command, schema_name=None, **options):
        if schema_name == tenant.schema_name:
            raise ValueError("A row does not fit.")

    monkeypatch.setattr(provisioning, "call_command", migrate)
    Tenant.objects.update(schema_version="older")
    with pytest.raises(CommandError, match=r"not served: acme$"):
        provisioning.migrate_all()
    assert list(served_tenants()) == [other_tenant]
