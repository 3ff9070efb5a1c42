"""An outside system's way to go live without the gate, while there is nothing to protect."""

from accounts import audit
from accounts.actors import Actor
from documents.changing import lock
from evaluation.runs.state import publish_state
from pipelines.editing import make_live
from pipelines.models import Pipeline


def adopt_if_unmeasured(actor: Actor, pipeline: Pipeline) -> bool:
    """Make it live unless a live run has measured search or answers. Call it in a transaction."""
    product = pipeline.product
    lock(product)
    if product.runs.filter(live=True, published_at__isnull=False).exists():
        return False
    make_live(pipeline)
    publish_state(product)
    audit.record(actor, "pipeline.promote", pipeline.slug, product=product.slug)
    return True
