"""What the question pages share."""

from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _

from documents.models import Product
from questions.editing import Saved
from questions.models import Question
from questions.parsing import printable


def list_url(product: Product) -> str:
    return reverse("admin:questions_question_changelist", query={"product": product.slug})


def get_question(pk: int) -> Question:
    return get_object_or_404(Question.objects.select_related("product"), pk=pk)


def report_saved(request: HttpRequest, saved: Saved) -> None:
    messages.success(request, _("Saved: %(question)s") % {"question": printable(saved.question, 120)})
    for warning in saved.warnings[:5]:
        messages.warning(request, warning)
    for twin in saved.similar:
        messages.warning(
            request, _("Very similar to the question “%(question)s”.") % {"question": printable(twin)}
        )
