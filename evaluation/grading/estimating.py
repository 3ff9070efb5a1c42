"""What a run with answers will cost, before it starts."""

from collections.abc import Iterator, Sequence
from itertools import repeat

from django.db.models import Avg, Count, Min, Q

from documents.models import Product
from evaluation.grading.plans import Planned
from evaluation.runs.models import SCORED
from graders.editing import graders_of
from graders.samples import Sample
from graders.versions import version_of
from pipelines.generation import answer_request, prompt_of
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from pipelines.passages import TOP_K
from questions.sources import fallback_questions
from questions.spec import QuestionSpec
from settings_app.claude.estimates import Estimate, estimate
from settings_app.claude.requests import Request
from settings_app.models import TenantSettings

USUAL_PASSAGE = 800
USUAL_ANSWER = 400


def estimate_run(pipeline: Pipeline) -> Estimate:
    """Passages are taken to be as long as in the pipeline's last run. Without a key nothing is bought."""
    settings = TenantSettings.load()
    return estimate(_requests(pipeline, settings) if settings.anthropic_api_key else [])


def _requests(pipeline: Pipeline, settings: TenantSettings) -> Iterator[Request]:
    product = pipeline.product
    last = pipeline.runs.filter(status__in=SCORED).order_by("-created_at").first()
    top_five = last.results.aggregate(mean=Avg("characters"))["mean"] if last else None
    passages = ("x" * round(top_five / 5 if top_five else USUAL_PASSAGE),) * TOP_K
    plan = [
        Planned(version_of(grader, settings), "", grader.tags, grader.questions, None)
        for grader in graders_of(product)
        if grader.active
    ]
    judges = [(planned, judge) for planned in plan if (judge := planned.version.judge)]
    prompt = prompt_of({"config": pipeline.config})
    for question, count in _alike(product, [planned for planned, _ in judges]):
        if pipeline.kind == Kind.BUILTIN:
            request = answer_request(settings.eval_generator_model, prompt, question.question, passages)
            yield from repeat(request, count)
        sample = Sample(
            question.question,
            "x" * USUAL_ANSWER,
            passages,
            reference=question.reference_answer,
            record=question.record,
            answerable=question.answerable,
        )
        for planned, judge in judges:
            if planned.applies_to(question) and not judge.abstention(sample):
                yield from repeat(judge.request(sample, settings.eval_judge_model, product.language), count)


def _alike(product: Product, plan: Sequence[Planned]) -> list[tuple[QuestionSpec, int]]:
    """One question for all that cause the same calls, with their number. Passages outweigh their text."""
    named = {f"named_by_{i}": Q(key__in=each.questions) for i, each in enumerate(plan) if each.questions}
    groups = product.questions.filter(active=True).values(
        "answerable",
        *(["tags"] if any(planned.tags for planned in plan) else []),
        has_reference=Q(reference_answer__gt=""),
        has_record=Q(record__isnull=False),
        **named,
    )
    counts = dict(groups.annotate(first=Min("pk"), count=Count("pk")).values_list("first", "count"))
    if not counts:
        return [(spec, 1) for spec in fallback_questions(product)]
    return [(question.spec(), counts[question.pk]) for question in product.questions.filter(pk__in=counts)]
