"""Making a pipeline live through the gate, and going back to the one before."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.changing import lock
from documents.models import Product
from evaluation.comparison.comparing import Comparison, compare, settings_of
from evaluation.comparison.gate import Verdict
from evaluation.comparison.models import Promotion
from evaluation.comparison.reasons import reasons
from evaluation.runs.models import Result, Run
from evaluation.runs.state import publish_state, published
from pipelines.editing import free_slug, make_live, save_pipeline
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from questions.sources import questions_for_run
from tenants.errors import Conflict
from tenants.jobs import wake

# Runs of pull requests, with other questions, can stand between now and the one we look for.
RUNS_SEARCHED = 20


@dataclass(frozen=True)
class Check:
    """The gate's word on a pipeline. There is no comparison while one of the two runs is missing."""

    verdict: Verdict
    reasons: list[str]
    comparison: Comparison | None = None


def check(pipeline: Pipeline) -> Check:
    """Compare with the live pipeline, both as they are now, on today's documents and questions."""
    product = Product.objects.get(pk=pipeline.product_id)
    live = product.pipelines.get(live=True)
    _source, versions = questions_for_run(product)
    questions = {(version.key, version.scoring_digest) for version in versions}
    candidate, baseline = (_todays_run(each, product, questions) for each in (pipeline, live))
    # A live pipeline that has never been measured is no standard: the thresholds alone decide.
    has_standard = published().filter(product=product).exists()
    if candidate is None or (baseline is None and has_standard):
        missing = live if candidate else pipeline
        said = _("The pipeline %(name)s has not been evaluated on today's documents and questions.")
        return Check(Verdict.INCONCLUSIVE, [said % {"name": missing.slug}])
    comparison = compare(candidate, baseline)
    return Check(comparison.verdict, reasons(comparison), comparison)


@transaction.atomic
def promote(actor: Actor, pipeline: Pipeline, *, force: bool = False) -> None:
    """An unsaved pipeline, such as an experiment's variant, is saved once it is let through."""
    live = _lock(pipeline.product)
    if pipeline.pk:
        # Locked and read again, so that what passes the gate is what goes live.
        try:
            pipeline.refresh_from_db(from_queryset=Pipeline.objects.select_for_update())
        except Pipeline.DoesNotExist:
            raise Conflict(_("This pipeline has been deleted.")) from None
    if pipeline.live:
        return
    if not force and (checked := check(pipeline)).verdict != Verdict.PASS:
        detail = _("The pipeline was not promoted. %(reasons)s") % {"reasons": " ".join(checked.reasons)}
        raise Conflict(detail, verdict=checked.verdict, reasons=checked.reasons)
    if not pipeline.pk:
        save_pipeline(actor, pipeline)
    _switch(live, pipeline)
    record(actor, "pipeline.promote", pipeline.slug, product=pipeline.product.slug, forced=force)


def last_promotion(product: Product) -> Promotion | None:
    """The promotion that a rollback would undo."""
    last = Promotion.objects.filter(product=product).select_related("pipeline").order_by("pk").last()
    return last if last and last.pipeline and last.pipeline.live else None


@transaction.atomic
def roll_back(actor: Actor, product: Product, *, promotion: int | None = None) -> Pipeline:
    """Return to the settings that were live before, without the gate.

    Naming the `promotion` makes a second click harmless; it would otherwise undo the rollback.
    """
    live = _lock(product)
    last = last_promotion(product)
    if last is None or promotion not in (None, last.pk):
        raise Conflict(_("There is no promotion to undo."))
    earlier = last.previous and Pipeline.objects.select_for_update().filter(pk=last.previous.pk).first()
    if earlier is None or earlier.config != last.previous_config:
        earlier = _restore(actor, last)
    _switch(live, earlier)
    record(actor, "pipeline.roll_back", earlier.slug, product=product.slug)
    return earlier


def _todays_run(pipeline: Pipeline, product: Product, questions: set[tuple[str, str]]) -> Run | None:
    runs = Run.objects.filter(
        product=product,
        corpus_version=product.corpus_version,
        question_count=len(questions),
        published_at__isnull=False,
        **{f"pipeline_config__{part}": value for part, value in settings_of(pipeline.frozen()).items()},
    )
    if pipeline.kind == Kind.BUILTIN:
        # Its rankings repeat, so a later run without answers adds nothing, and must not hide bad ones.
        graded = Q(include_generation=True, grading_error__isnull=True)
        runs = runs.alias(graded=graded).order_by("-graded", "-published_at")
    else:
        # Equal settings do not make two outside systems the same.
        runs = runs.filter(pipeline=pipeline).order_by("-published_at")
    for run in runs[:RUNS_SEARCHED]:
        if set(Result.objects.filter(run=run).values_list("key", "version__scoring_digest")) == questions:
            return run
    return None


def _lock(product: Product) -> Pipeline:
    """Hold off other promotions and changes of the corpus, and return the live pipeline."""
    lock(product)
    return product.pipelines.get(live=True)


def _restore(actor: Actor, promotion: Promotion) -> Pipeline:
    if promotion.previous_kind == Kind.HTTP:
        # Its secret headers are not kept here, and must not follow it to another address.
        said = _("The pipeline %(name)s has been changed or deleted since. Promote a pipeline instead.")
        raise Conflict(said % {"name": promotion.previous_slug})
    copy = Pipeline(
        product=promotion.product,
        slug=free_slug(promotion.product, promotion.previous_slug),
        kind=promotion.previous_kind,
        config=promotion.previous_config,
    )
    return save_pipeline(actor, copy)


def _switch(live: Pipeline, successor: Pipeline) -> None:
    make_live(successor)
    Promotion.objects.create(
        product=live.product,
        pipeline=successor,
        previous=live,
        previous_slug=live.slug,
        previous_kind=live.kind,
        previous_config=live.config,
    )
    publish_state(live.product)
    wake("runs.start_due")
