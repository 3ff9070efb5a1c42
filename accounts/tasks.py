from celery import shared_task

from accounts import tenancy


@shared_task(name="tenants.purge")
def purge() -> None:
    tenancy.purge_due()
