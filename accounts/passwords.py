"""Checking, setting and resetting passwords."""

from django.contrib.auth import authenticate
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import as_actor
from accounts.emails import deliver_later, reset_email
from accounts.links import Purpose, issue_link, use_link
from accounts.models import User
from accounts.throttling import count_attempt, forget_old_attempts, guess


def check_credentials(email: str, password: str, network: str) -> User:
    """The tightest limit is per address and account, so that a stranger cannot easily lock a user out."""
    email = User.normalize_username(email)
    forget_old_attempts()
    with guess(
        {f"password {network} {email}": 5, f"password of {email}": 30, f"password from {network}": 100}
    ):
        user = authenticate(username=email, password=password)
        if user is None:
            raise ValidationError(_("The email address or the password is wrong."))
    return user


def confirm_password(user: User, password: str) -> None:
    """Asked before a change that someone at an unlocked screen must not be able to make."""
    with guess({f"confirmation {user.pk}": 5}):
        if not user.check_password(password):
            raise ValidationError({"password": _("The password is wrong.")})


@transaction.atomic
def set_password(user: User, password: str) -> None:
    """This ends the user's other sessions, and voids their links."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({"new_password": error.messages}) from None
    user.set_password(password)
    user.save(update_fields=["password"])
    user.links.all().delete()
    audit.record(as_actor(user), "password.set", user.email)


@transaction.atomic
def set_password_by_link(key: str, purpose: Purpose, password: str) -> User:
    """A password that is refused leaves the link valid."""
    user = use_link(key, purpose)
    if user is None:
        raise ValidationError(_("This link has expired or was used already."))
    set_password(user, password)
    return user


def request_reset(email: str, network: str) -> None:
    """Behaves the same whether or not the address is known, and does not wait for the mail server."""
    email = User.normalize_username(email)
    count_attempt({f"reset of {email}": 3, f"reset from {network}": 20})
    user = User.objects.members().filter(email=email).first()
    # A password would let someone in whom the identity provider has since shut out.
    if user and (user.has_password or not user.subject):
        deliver_later(reset_email(user, issue_link(user, Purpose.RESET)))
