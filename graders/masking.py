"""Hiding personal data in text that leaves the admin: reports, notifications and reasons."""

from collections.abc import Callable
from functools import partial

from documents.models import Product
from graders.models import Grader
from graders.personal_data import mask


def masker(product: Product) -> Callable[[str], str]:
    """Masks what any of the product's `personal-data` graders would find, switched on or not."""
    options = Grader.objects.filter(product=product, kind="personal-data").values_list("options", flat=True)
    also = {kind for each in options for kind in each["also"]}
    allowed = set.intersection(*[set(each["allowed"]) for each in options] or [set()])
    return partial(mask, also=also, allowed=allowed)
