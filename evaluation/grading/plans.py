"""Which graders apply to which of a run's questions."""

from dataclasses import dataclass

from django.db import transaction

from evaluation.grading.models import Grading
from evaluation.runs.models import Run
from graders.editing import graders_of
from graders.models import GraderVersion
from graders.versions import freeze
from pipelines.generation import prompt_of, prompt_version
from pipelines.kinds import Kind
from questions.models import QuestionVersion
from questions.spec import QuestionSpec
from settings_app.claude.asking import NO_KEY
from settings_app.models import TenantSettings


@dataclass(frozen=True)
class Planned:
    version: GraderVersion
    name: str
    tags: list[str]
    questions: list[str]
    threshold: float | None

    def applies_to(self, question: QuestionVersion | QuestionSpec) -> bool:
        if not self.tags and not self.questions:
            return True
        wanted = {tag.casefold() for tag in self.tags}
        return question.key in self.questions or any(tag.casefold() in wanted for tag in question.tags)


@transaction.atomic
def begin(run: Run) -> Grading:
    """The run's grading, made from today's graders and settings unless it has begun already."""
    if grading := Grading.objects.filter(run=run).first():
        return grading
    settings = TenantSettings.load()
    graders = [grader for grader in graders_of(run.product) if grader.active]
    generates, has_key = run.kind == Kind.BUILTIN, bool(settings.anthropic_api_key)
    return Grading.objects.create(
        run=run,
        graders=[
            {"version": version.digest}
            | {field: getattr(grader, field) for field in ("name", "tags", "questions", "threshold")}
            for grader, version in zip(graders, freeze(graders, settings), strict=True)
        ],
        generator_model=settings.eval_generator_model if generates else "",
        prompt_version=prompt_version(prompt_of(run.pipeline_config)) if generates else "",
        judge_model=settings.eval_judge_model if has_key else "",
        stopped=NO_KEY.to_json() if generates and not has_key else None,
    )


def plan_of(grading: Grading) -> list[Planned]:
    versions = GraderVersion.objects.in_bulk([entry["version"] for entry in grading.graders])
    return [Planned(**entry | {"version": versions[entry["version"]]}) for entry in grading.graders]


def account_of(run: Run) -> str:
    """The name under which the run's calls to Claude are entered."""
    return f"run:{run.pk}"
