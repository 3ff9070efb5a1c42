from evaluation.review.drawing import draw
from evaluation.runs.models import Run
from tenants.jobs import job


@job("review.draw")
def draw_for_review(run_id: str) -> None:
    if run := Run.objects.filter(pk=run_id).first():
        draw(run)
