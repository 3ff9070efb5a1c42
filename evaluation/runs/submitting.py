"""Scoring results that were computed elsewhere. A submission never takes the run slot."""

from collections.abc import Collection, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import Actor
from documents.models import Product
from evaluation.runs.adopting import adopt_if_unmeasured
from evaluation.runs.models import Run, Trigger
from evaluation.runs.starting import hand_over, new_run, questions_to_score
from evaluation.runs.submitted import parse_results
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from questions.models import Question
from questions.spec import QuestionSpec
from tenants.errors import Conflict

_NAMED_IDS = 5


@transaction.atomic
def submit(
    actor: Actor,
    product: Product,
    slug: str,
    results: object,
    *,
    include_generation: bool = False,
    commit: str = "",
    live: bool = False,
    specs: Sequence[QuestionSpec] | None = None,
) -> Run:
    """`slug` names a pipeline of the kind `submission`, which is created on first use."""
    if live and specs is not None:
        raise ValidationError(_("A live run is scored on the stored questions. Leave out “questions”."))
    submitted = parse_results(results)
    source, versions = questions_to_score(product, specs)
    pipeline = _pipeline(actor, product, slug)
    run = new_run(
        product,
        pipeline,
        versions,
        question_source=source,
        include_generation=include_generation,
        trigger=Trigger.SUBMISSION,
        started_by=actor.name,
        commit=commit,
        live=live,
    )
    _refuse_unknown(product, submitted.keys() - {version.key for version in versions}, specs)
    if live and not (pipeline.live or adopt_if_unmeasured(actor, pipeline)):
        raise Conflict(
            _("“%(pipeline)s” is not the live pipeline. Promote it, or submit without “live”.")
            % {"pipeline": pipeline.slug}
        )
    run.save(force_insert=True)
    hand_over(run, versions, submitted)
    audit.record(actor, "run.submit", run, product=product.slug, pipeline=slug, live=live)
    return run


def _pipeline(actor: Actor, product: Product, slug: str) -> Pipeline:
    try:
        Pipeline._meta.get_field("slug").clean(slug, None)
    except ValidationError as error:
        raise ValidationError({"pipeline": error.messages}) from None
    pipeline, created = Pipeline.objects.get_or_create(
        product=product, slug=slug, defaults={"kind": Kind.SUBMISSION}
    )
    if created:
        audit.record(actor, "pipeline.create", pipeline.slug, product=product.slug, kind=pipeline.kind)
    if pipeline.kind != Kind.SUBMISSION:
        raise Conflict(
            _("“%(pipeline)s” computes its own results. Submit yours under another name.")
            % {"pipeline": slug}
        )
    return pipeline


def _refuse_unknown(product: Product, unused: Collection[str], specs: Sequence[QuestionSpec] | None) -> None:
    """A result for an inactive question is harmless. One for no question is a mistake."""
    if not unused:
        return
    if specs is None:
        known = set(Question.objects.filter(product=product, key__in=unused).values_list("key", flat=True))
    else:
        known = {spec.key for spec in specs}
    if unknown := sorted(set(unused) - known):
        ids = ", ".join(unknown[:_NAMED_IDS]) + (", …" if len(unknown) > _NAMED_IDS else "")
        raise ValidationError(_("There are no questions with these ids: %(ids)s") % {"ids": ids})
