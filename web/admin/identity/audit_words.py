"""The audit log's `noun.verb` codes and details in words."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.formats import date_format, localize
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from accounts.models import IdentityProvider
from accounts.roles import Role
from evaluation.alerts.models import Channel, Schedule
from evaluation.runs.models import Trigger
from pipelines.kinds import Kind
from settings_app.models import TenantSettings
from tenants.models import Tenant

STORED_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)")
NOUNS = {
    "alert": gettext_lazy("Alert"),
    "baseline": gettext_lazy("Baseline"),
    "channel": gettext_lazy("Notification"),
    "document": gettext_lazy("Document"),
    "drafting": gettext_lazy("Drafting"),
    "experiment": gettext_lazy("Experiment"),
    "grader": gettext_lazy("Grader"),
    "inbox": gettext_lazy("Inbox"),
    "keys": gettext_lazy("Encryption keys"),
    "label": gettext_lazy("Review"),
    "password": gettext_lazy("Password"),
    "pipeline": gettext_lazy("Pipeline"),
    "product": gettext_lazy("Product"),
    "question": gettext_lazy("Question"),
    "run": gettext_lazy("Run"),
    "schedule": gettext_lazy("Schedule"),
    "second_factor": gettext_lazy("Two-step sign-in"),
    "session": gettext_lazy("Session"),
    "settings": gettext_lazy("Settings"),
    "sso": gettext_lazy("Single sign-on"),
    "tenant": gettext_lazy("Tenant"),
    "token": gettext_lazy("API token"),
    "user": gettext_lazy("User"),
    "visit": gettext_lazy("Visit from AVS-IT"),
}
VERBS = {
    "acknowledge": pgettext_lazy("audit log", "acknowledged"),
    "activate": pgettext_lazy("audit log", "activated"),
    "add_tag": pgettext_lazy("audit log", "tag added"),
    "cancel": pgettext_lazy("audit log", "cancelled"),
    "change": pgettext_lazy("audit log", "changed"),
    "create": pgettext_lazy("audit log", "created"),
    "deactivate": pgettext_lazy("audit log", "deactivated"),
    "delete": pgettext_lazy("audit log", "deleted"),
    "disable": pgettext_lazy("audit log", "switched off"),
    "dismiss": pgettext_lazy("audit log", "dismissed"),
    "enable": pgettext_lazy("audit log", "switched on"),
    "enter": pgettext_lazy("audit log", "entered"),
    "erase": pgettext_lazy("audit log", "erased"),
    "export": pgettext_lazy("audit log", "exported"),
    "import": pgettext_lazy("audit log", "imported"),
    "invite": pgettext_lazy("audit log", "invited"),
    "join": pgettext_lazy("audit log", "joined"),
    "pin": pgettext_lazy("audit log", "pinned"),
    "post": pgettext_lazy("audit log", "posted"),
    "promote": pgettext_lazy("audit log", "made live"),
    "purge": pgettext_lazy("audit log", "deleted for good"),
    "recover": pgettext_lazy("audit log", "recovery code used"),
    "remove": pgettext_lazy("audit log", "removed"),
    "remove_tag": pgettext_lazy("audit log", "tag removed"),
    "rename": pgettext_lazy("audit log", "renamed"),
    "reopen": pgettext_lazy("audit log", "reopened"),
    "report": pgettext_lazy("audit log", "change reported"),
    "request": pgettext_lazy("audit log", "requested"),
    "restore": pgettext_lazy("audit log", "restored"),
    "resume": pgettext_lazy("audit log", "resumed"),
    "revoke": pgettext_lazy("audit log", "revoked"),
    "roll_back": pgettext_lazy("audit log", "rolled back"),
    "rotate": pgettext_lazy("audit log", "rotated"),
    "save": pgettext_lazy("audit log", "saved"),
    "set": pgettext_lazy("audit log", "set"),
    "start": pgettext_lazy("audit log", "started"),
    "submit": pgettext_lazy("audit log", "submitted"),
    "suspend": pgettext_lazy("audit log", "suspended"),
    "switch_off": pgettext_lazy("audit log", "switched off"),
    "switch_on": pgettext_lazy("audit log", "switched on"),
    "test": pgettext_lazy("audit log", "tested"),
    "try": pgettext_lazy("audit log", "tried"),
    "unpin": pgettext_lazy("audit log", "unpinned"),
    "upload": pgettext_lazy("audit log", "uploaded"),
}
# Actions that their verb alone would misstate.
EVENTS = {"tenant.delete": pgettext_lazy("audit log", "marked for deletion")}
DETAILS: dict[str, Any] = {
    # Changes of these rows are recorded under their fields' names.
    **{
        field.name: capfirst(field.verbose_name)
        for model in (IdentityProvider, Tenant, TenantSettings)
        for field in model._meta.fields
    },
    "admin": gettext_lazy("Administrator"),
    "admin_groups": gettext_lazy("Groups of administrators"),
    "cadence": gettext_lazy("Schedule"),
    "count": gettext_lazy("Questions"),
    "created": gettext_lazy("New"),
    "documents": gettext_lazy("Documents"),
    "domains": gettext_lazy("Domains"),
    "editor_groups": gettext_lazy("Groups of editors"),
    "expires_at": gettext_lazy("Expires"),
    "files": gettext_lazy("Files"),
    "forced": gettext_lazy("Without asking the gate"),
    "headers": gettext_lazy("Secret headers"),
    "host": gettext_lazy("Address"),
    "kind": gettext_lazy("Kind"),
    "labels": gettext_lazy("Labels"),
    "language": gettext_lazy("Language"),
    "live": gettext_lazy("Live"),
    "method": gettext_lazy("Signs in with"),
    "names": gettext_lazy("Documents"),
    "pipeline": gettext_lazy("Pipeline"),
    "product": gettext_lazy("Product"),
    "reason": gettext_lazy("Reason"),
    "replace": gettext_lazy("Replace the tenant with this short name"),
    "role": gettext_lazy("Role"),
    "rotated": gettext_lazy("Secrets encrypted anew"),
    "run": gettext_lazy("Run"),
    "trigger": gettext_lazy("Occasion"),
    "unchanged": gettext_lazy("Unchanged"),
    "unreadable": gettext_lazy("Unreadable secrets"),
    "until": gettext_lazy("Until"),
    "updated": gettext_lazy("Changed"),
    "variants": gettext_lazy("Variants"),
    "version": gettext_lazy("Version"),
    "versions": gettext_lazy("Versions"),
    "viewer_groups": gettext_lazy("Groups of viewers"),
}
CHOICES: dict[str, dict[str, Any]] = {
    "cadence": dict(Schedule.Cadence.choices),
    "kind": dict(Channel.Kind.choices + Kind.choices),
    "language": dict(settings.LANGUAGES),
    "method": {"link": gettext_lazy("Link"), "password": NOUNS["password"], "sso": NOUNS["sso"]},
    "role": dict(Role.choices),
    "trigger": dict(Trigger.choices),
}


def describe(action: str) -> str:
    noun, _dot, verb = action.partition(".")
    event = EVENTS.get(action) or VERBS.get(verb) or verb
    return _("%(subject)s: %(event)s") % {"subject": NOUNS.get(noun, noun), "event": event}


def describe_details(details: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        (str(DETAILS.get(name, name)), Truncator(_shown(name, value)).chars(300))
        for name, value in details.items()
        if value not in (None, "")
    ]


def _shown(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "–"
    if not isinstance(value, str):
        return str(localize(value))
    with suppress(ValueError, OverflowError):
        if STORED_TIME.fullmatch(value):
            return date_format(timezone.localtime(datetime.fromisoformat(value)), "SHORT_DATETIME_FORMAT")
    return str(CHOICES.get(name, {}).get(value, value))
