from evaluation.runs import automatic, execution
from tenants.jobs import job

job("runs.advance", give_up=execution.give_up)(execution.advance)
job("runs.start_due")(automatic.start_due)
job("runs.look_again")(automatic.start_due)
