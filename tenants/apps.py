from django.apps import AppConfig
from django.db.models.signals import post_delete


class TenantsConfig(AppConfig):
    name = "tenants"

    def ready(self) -> None:
        from django_tenants.signals import tenant_delete_callback

        # It listens to every model, so Django would load each row that it deletes, anywhere. All it does is
        # honour `auto_drop_schema`, which is off.
        post_delete.disconnect(tenant_delete_callback)
