from typing import Any

from django import template

from documents.models import Product
from evaluation.runs.state import product_state
from web.overview import overview

register = template.Library()


@register.inclusion_tag("dashboard/overview.html", takes_context=True)
def product_overview(context: template.Context, product: Product) -> dict[str, Any]:
    """The latest figures, the alert, the start button and the trend. It keeps itself up to date."""
    return context.flatten() | overview(product, product_state(product))  # type: ignore[return-value]
