from evaluation.experiments import advancing
from tenants.jobs import job


@job("experiments.advance")
def advance(_ended_run: str | None = None) -> None:
    advancing.advance()
