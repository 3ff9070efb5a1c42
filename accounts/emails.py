"""The emails that carry links, each in its reader's language."""

import logging

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import translation
from django.utils.translation import gettext as _

from accounts.models import User
from tenants.context import current_site_name

logger = logging.getLogger(__name__)

NOT_SENDING = (".console.EmailBackend", ".dummy.EmailBackend")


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
    try:
        return bool(email.send()) and not settings.EMAIL_BACKEND.endswith(NOT_SENDING)
    except (OSError, ValueError) as error:
        logger.error("An email could not be sent: %s", error)
        return False


def _email(user: User, subject: str, *paragraphs: str) -> EmailMessage:
    return EmailMessage(subject, "\n\n".join(paragraphs) + "\n", to=[user.email])
