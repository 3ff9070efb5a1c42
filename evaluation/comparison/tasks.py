from evaluation.comparison.explain import explanation
from evaluation.runs.models import Run
from tenants.jobs import job


@job("comparison.explain")
def explain(run_id: str) -> None:
    if run := Run.objects.filter(pk=run_id).first():
        explanation(run)
