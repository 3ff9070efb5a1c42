from celery import shared_task

from tenants import jobs


@shared_task(name="jobs.sweep")
def sweep() -> None:
    jobs.sweep()
