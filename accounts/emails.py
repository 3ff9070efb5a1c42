"""The emails that carry links, each in its reader's language."""

import logging
import threading
import time

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import translation
from django.utils.translation import gettext as _

from accounts.models import User
from tenants.context import current_site_name

logger = logging.getLogger(__name__)

NOT_SENDING = (".console.EmailBackend", ".dummy.EmailBackend")
# Seconds before each attempt, all well within the hour for which a reset link works.
PAUSES = (0, 10, 60, 300)


def invitation_email(user: User, link: str) -> EmailMessage:
    with translation.override(user.language or translation.get_language()):
        return _email(
            user,
            _("Your invitation to avs-eval"),
            _("You are invited to avs-eval for %(site)s. Open this link to choose your password:")
            % {"site": current_site_name()},
            link,
            _("The link works once, within seven days."),
        )


def reset_email(user: User, link: str) -> EmailMessage:
    with translation.override(user.language or translation.get_language()):
        return _email(
            user,
            _("Your new password for avs-eval"),
            _("Open this link to choose a new password for avs-eval at %(site)s:")
            % {"site": current_site_name()},
            link,
            _("The link works once, within an hour. If you did not ask for it, ignore this email."),
        )


def deliver(email: EmailMessage) -> bool:
    """Whether a mail server took it."""
    return _send(email) and not settings.EMAIL_BACKEND.endswith(NOT_SENDING)


def deliver_later(email: EmailMessage) -> None:
    """For a sender who must not learn the outcome. No job does it, since its row would hold the link."""

    def keep_trying() -> None:
        for seconds in PAUSES:
            time.sleep(seconds)
            if _send(email):
                return

    threading.Thread(target=keep_trying, daemon=True).start()


def _send(email: EmailMessage) -> bool:
    try:
        return bool(email.send())
    except (OSError, ValueError) as error:
        logger.error("An email could not be sent: %s", error)
        return False


def _email(user: User, subject: str, *paragraphs: str) -> EmailMessage:
    return EmailMessage(subject, "\n\n".join(paragraphs) + "\n", to=[user.email])
