"""An id may hold slashes, so the order of these routes matters."""

from django.urls import path

from questions.exporting import CONTENT_TYPES
from web.api.questions import collection, drafting, files, inbox, suggestions

_QUESTIONS = "products/<slug:product>/questions"
_DRAFTINGS = "products/<slug:product>/draftings"
_INBOX = "products/<slug:product>/inbox"

urlpatterns = [
    path(_QUESTIONS, collection.Questions.as_view(), name="questions"),
    path(f"{_QUESTIONS}/import", files.QuestionImport.as_view(), name="question-import"),
    path(f"{_QUESTIONS}/bulk", collection.BulkAction.as_view(), name="question-bulk"),
    path(f"{_QUESTIONS}/similar", collection.SimilarQuestions.as_view(), name="question-similar"),
    path(f"{_QUESTIONS}/<path:key>/history", collection.QuestionHistory.as_view(), name="question-history"),
    path(
        f"{_QUESTIONS}/<path:key>/suggestions", suggestions.Suggestions.as_view(), name="question-suggestions"
    ),
    path(f"{_QUESTIONS}/<path:key>", collection.OneQuestion.as_view(), name="question"),
    *(
        path(f"{_QUESTIONS}.{kind}", files.QuestionExport.as_view(), {"kind": kind}, f"questions-{kind}")
        for kind in CONTENT_TYPES
    ),
    *(
        path(
            f"question-template.{kind}",
            files.QuestionTemplate.as_view(),
            {"kind": kind},
            f"question-template-{kind}",
        )
        for kind in ("xlsx", "csv")
    ),
    path(_DRAFTINGS, drafting.Draftings.as_view(), name="draftings"),
    path(f"{_DRAFTINGS}/estimate", drafting.DraftingEstimate.as_view(), name="drafting-estimate"),
    path(f"{_DRAFTINGS}/<int:pk>", drafting.OneDrafting.as_view(), name="drafting"),
    path(f"{_DRAFTINGS}/<int:pk>/cancel", drafting.DraftingCancel.as_view(), name="drafting-cancel"),
    path(_INBOX, inbox.Inbox.as_view(), name="inbox"),
    path(f"{_INBOX}/<int:pk>", inbox.InboxEntry.as_view(), name="inbox-entry"),
    path(f"{_INBOX}/<int:pk>/question", inbox.InboxConversion.as_view(), name="inbox-convert"),
]
