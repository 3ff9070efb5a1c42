"""The audit log's `noun.verb` codes in words."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

NOUNS = {
    "baseline": gettext_lazy("Baseline"),
    "document": gettext_lazy("Document"),
    "experiment": gettext_lazy("Experiment"),
    "inbox": gettext_lazy("Inbox"),
    "keys": gettext_lazy("Encryption keys"),
    "password": gettext_lazy("Password"),
    "pipeline": gettext_lazy("Pipeline"),
    "product": gettext_lazy("Product"),
    "question": gettext_lazy("Question"),
    "run": gettext_lazy("Run"),
    "second_factor": gettext_lazy("Two-step sign-in"),
    "session": gettext_lazy("Session"),
    "sso": gettext_lazy("Single sign-on"),
    "tenant": gettext_lazy("Tenant"),
    "token": gettext_lazy("API token"),
    "user": gettext_lazy("User"),
    "visit": gettext_lazy("Visit from AVS-IT"),
}
VERBS = {
    "change": pgettext_lazy("audit log", "changed"),
}


def describe(action: str) -> str:
    noun, _dot, verb = action.partition(".")
    return _("%(subject)s: %(event)s") % {"subject": NOUNS.get(noun, noun), "event": VERBS.get(verb, verb)}
