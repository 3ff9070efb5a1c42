from evaluation.alerts import deliveries, noticing, schedules
from tenants.jobs import job

job("alerts.deliver", give_up=deliveries.abandon)(deliveries.deliver)
job("alerts.schedule", give_up=schedules.skip_scheduled)(schedules.start_scheduled)
job("alerts.notice")(noticing.notice)
