"""Keeps the figures of AVS-IT's overview fresh."""

from celery import shared_task

from evaluation import usage
from tenants.jobs import job


@shared_task(name="usage.refresh")
def refresh() -> None:
    usage.refresh_usage()


@job(usage.MEASURE)
def measure() -> None:
    usage.measure_usage()
