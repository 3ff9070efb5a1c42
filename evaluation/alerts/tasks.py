from documents.models import Product
from evaluation.alerts import deliveries, noticing, schedules
from tenants.jobs import job

job("alerts.deliver", give_up=deliveries.abandon)(deliveries.deliver)
job("alerts.schedule", give_up=schedules.skip_scheduled)(schedules.start_scheduled)


@job("alerts.notice")
def notice(product_id: int) -> None:
    if product := Product.objects.filter(pk=product_id).first():
        noticing.notice(product)
