"""A new product, which always comes with a live pipeline."""

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.models import Product
from pipelines.config import BuiltinConfig
from pipelines.models import Pipeline
from tenants.errors import Conflict


@transaction.atomic
def create_product(actor: Actor, slug: str, name: str, language: str) -> Product:
    product = Product(slug=slug, name=name, language=language)
    product.full_clean(validate_unique=False)
    try:
        product.save()
    except IntegrityError:
        raise Conflict(_("Another product has this short name.")) from None
    config = BuiltinConfig.from_json({}).as_json()
    Pipeline.objects.create(product=product, slug="default", config=config, live=True)
    record(actor, "product.create", product.slug, language=language)
    return product
