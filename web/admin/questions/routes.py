from django.contrib import admin
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from questions.models import Question
from web.admin.questions import drafting, editor, files, inbox, listing, queues
from web.admin.site import site
from web.menu import MenuItem, Section


@admin.register(Question, site=site)
class QuestionAdmin(ModelAdmin):
    """Its own views replace Django's, which would save rows past the rules in `questions.editing`."""

    def get_urls(self) -> list[URLPattern]:
        return [
            path("", listing.question_list, name="questions_question_changelist"),
            path("add/", editor.add, name="questions_question_add"),
            path("<int:pk>/change/", editor.change, name="questions_question_change"),
            path("<int:pk>/delete/", editor.delete, name="questions_question_delete"),
        ]


# Below the list's address, so that the menu keeps showing where the user is.
_BASE = "questions/question"

urlpatterns = [
    path(f"{_BASE}/bulk/", listing.bulk_action, name="question-bulk"),
    path(f"{_BASE}/similar/", editor.similar, name="question-similar"),
    path(f"{_BASE}/export/", files.export_file, name="question-export"),
    path(f"{_BASE}/template/", files.template_file, name="question-template"),
    path(f"{_BASE}/import/", files.upload, name="question-import"),
    path(f"{_BASE}/import/<uuid:pk>/", files.preview, name="question-preview"),
    path(f"{_BASE}/queue/<slug:kind>/", queues.queue, name="question-queue"),
    path(f"{_BASE}/<int:pk>/suggestions/", queues.suggestions, name="question-suggestions"),
    path(f"{_BASE}/<int:pk>/decide/", queues.decide, name="question-decide"),
    path(f"{_BASE}/drafting/", drafting.drafting, name="drafting"),
    path(f"{_BASE}/drafting/<int:pk>/cancel/", drafting.cancel, name="drafting-cancel"),
    path("inbox/", inbox.inbox, name="inbox"),
    path("inbox/<int:pk>/", inbox.handle, name="inbox-handle"),
]
menu = [
    MenuItem(Section.CONTENT, 20, _("Questions"), "quiz", "admin:questions_question_changelist"),
    MenuItem(Section.CONTENT, 40, _("Inbox"), "inbox", "inbox"),
]
