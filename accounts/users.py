"""Inviting and removing users, and changing their roles."""

from dataclasses import dataclass

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import Actor
from accounts.emails import deliver, invitation_email
from accounts.links import Purpose, issue_link
from accounts.models import User
from accounts.roles import Role
from accounts.throttling import count_attempt
from tenants.errors import Conflict

INVITATIONS_PER_WINDOW = 200


@dataclass(frozen=True)
class Invitation:
    user: User
    link: str

    def send(self) -> bool:
        """Call it after the commit, in the user's schema. False if the mail server refused."""
        return deliver(invitation_email(self.user, self.link))


def add_user(email: str, role: Role, language: str = "", subject: str = "") -> User:
    """A user without a password."""
    email = User.normalize_username(email)
    user = User(email=email, role=role, language=language, subject=subject, password=make_password(None))
    user.clean_fields()
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise ValidationError({"email": _("A user with this email address exists already.")}) from None
    return user


@transaction.atomic
def invite_user(actor: Actor, email: str, role: Role, language: str = "") -> Invitation:
    return _invite(actor, add_user(email, role, language))


@transaction.atomic
def invite_again(actor: Actor, user: User) -> Invitation:
    """Only until the user has joined: afterwards the link would let an admin act under their name."""
    if not user.is_invited:
        raise Conflict(_("%(email)s has joined already.") % {"email": user.email})
    return _invite(actor, user)


@transaction.atomic
def invite_admin(actor: Actor, email: str, language: str = "") -> Invitation:
    """AVS-IT's way to give a site its first admin, or to let one back in who is locked out."""
    user = User.objects.members().filter(email=User.normalize_username(email)).first()
    if user is None:
        return invite_user(actor, email, Role.ADMIN, language)
    set_role(actor, user, Role.ADMIN)
    return _invite(actor, user)


@transaction.atomic
def set_role(actor: Actor, user: User, role: Role) -> None:
    if user.visit_ends_at:
        raise Conflict(_("The role of a visitor from AVS-IT cannot be changed."))
    if role != Role.ADMIN:
        _keep_an_admin(user)
    if User.objects.filter(pk=user.pk).exclude(role=role).update(role=role):
        audit.record(actor, "user.change", user.email, role=role)
    user.role = role


@transaction.atomic
def remove_user(actor: Actor, user: User) -> None:
    """Their sessions and links end with them. The audit log keeps their name."""
    _keep_an_admin(user)
    audit.record(actor, "user.remove", user.email)
    user.delete()


def _invite(actor: Actor, user: User) -> Invitation:
    count_attempt({"invitations": INVITATIONS_PER_WINDOW})
    user.links.filter(purpose=Purpose.INVITATION).delete()
    audit.record(actor, "user.invite", user.email, role=user.role)
    return Invitation(user, issue_link(user, Purpose.INVITATION))


def _keep_an_admin(leaving: User) -> None:
    """An admin with a password must remain: an invitation can lapse, and an identity provider can fail."""
    # Locking all admins makes two who remove each other take turns; the second then sees the first's change.
    admins = list(User.objects.members().filter(role=Role.ADMIN).order_by("pk").select_for_update())
    able = [admin for admin in admins if admin.has_password] or admins
    if able == [leaving]:
        raise Conflict(_("At least one administrator who has a password must remain."))
