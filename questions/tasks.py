from django.db import transaction

from documents.models import Product
from questions.checking import lock_questions
from questions.drafting.working import advance, give_up
from tenants.jobs import job


@job("questions.check_evidence")
def check_evidence(product_id: int) -> None:
    with transaction.atomic():
        if product := Product.objects.filter(pk=product_id).first():
            lock_questions(product)


job("questions.draft", give_up=give_up)(advance)
