from django.db import transaction

from documents.models import Product
from questions.checking import lock_questions
from tenants.jobs import job


@job("questions.check_evidence")
def check_evidence(product_id: int) -> None:
    with transaction.atomic():
        if product := Product.objects.filter(pk=product_id).first():
            lock_questions(product)
