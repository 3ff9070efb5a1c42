"""Single sign-on: the tenant's identity provider, and the users and roles that follow from its claims."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit, openid
from accounts.actors import Actor
from accounts.models import IdentityProvider, User
from accounts.roles import Role
from accounts.users import add_user, remove_user, set_role
from tenants.outbound import require_secret_again

GROUP_FIELDS = {Role.ADMIN: "admin_groups", Role.EDITOR: "editor_groups", Role.VIEWER: "viewer_groups"}
USUAL_CLAIMS = ["groups", "roles", "realm_access.roles"]
PROVIDER = Actor("identity-provider", Role.ADMIN)


def stored_or_new_provider() -> IdentityProvider:
    defaults = {field: [role.value] for role, field in GROUP_FIELDS.items()}
    return IdentityProvider.objects.first() or IdentityProvider(pk=1, **defaults)


def save_provider(actor: Actor, values: Mapping[str, Any]) -> IdentityProvider:
    """Set it up or change it, if it answers. An empty `client_secret` keeps the stored one."""
    provider = stored_or_new_provider()
    old_issuer, old_secret = provider.issuer, provider.client_secret
    for field, value in values.items():
        setattr(provider, field, value)
    secret_given = bool(values.get("client_secret"))
    provider.client_secret = provider.client_secret or old_secret
    require_secret_again(old_issuer, provider.issuer, secret_given=secret_given, field="client_secret")
    provider.clean_fields()
    if "openid" not in provider.scopes.split():
        raise ValidationError({"scopes": _("The scopes must include openid.")})
    try:
        openid.check_provider(provider)
    except ValidationError as error:
        raise ValidationError({"issuer": error.messages}) from None
    with transaction.atomic():
        provider.save()
        if provider.issuer != old_issuer:
            _unlink_users()
        groups = {field: getattr(provider, field) for field in GROUP_FIELDS.values()}
        audit.record(actor, "sso.change", provider.issuer, client_id=provider.client_id, **groups)
    return provider


@transaction.atomic
def remove_provider(actor: Actor, provider: IdentityProvider) -> None:
    audit.record(actor, "sso.remove", provider.issuer)
    provider.delete()
    _unlink_users()


def role_from(provider: IdentityProvider, claims: Mapping[str, Any]) -> Role | None:
    """The highest role that one of the person's groups maps to."""
    names = [provider.groups_claim] if provider.groups_claim else USUAL_CLAIMS
    groups = {_plain(group) for name in names for group in _claim_values(claims, name)}
    for role, field in GROUP_FIELDS.items():
        if groups.intersection(map(_plain, getattr(provider, field))):
            return role
    return None


def user_from(provider: IdentityProvider, claims: Mapping[str, Any]) -> User:
    """The user whom the provider vouches for, with the role that it gives them today."""
    role = role_from(provider, claims)
    if role is None:
        raise ValidationError(_("Your company account is in no group that may use avs-eval."))
    subject = claims["sub"]
    if not (isinstance(subject, str) and 0 < len(subject) <= 255 and subject.isprintable()):
        raise ValidationError(_("The identity provider's reply could not be verified."))
    with transaction.atomic():
        user = User.objects.filter(subject=subject).first() or _first_visit(subject, claims, role)
        set_role(PROVIDER, user, role)
    return user


def _first_visit(subject: str, claims: Mapping[str, Any], role: Role) -> User:
    email, verified = claims.get("email"), claims.get("email_verified")
    if not (isinstance(email, str) and email.isprintable()) or verified in (False, "false"):
        raise ValidationError(_("Your company account has no confirmed email address."))
    user = User.objects.members().filter(email=User.normalize_username(email)).first()
    if user is None:
        user = add_user(email, role, subject=subject)
    elif verified in (True, "true") and not user.subject:
        user.subject = subject
        user.save(update_fields=["subject"])
        user.links.all().delete()
    else:
        # Some providers let people type any address into their profile.
        raise ValidationError(_("Another account has this email address. Sign in with its password."))
    audit.record(PROVIDER, "user.join", user.email, role=role)
    return user


def _claim_values(claims: Mapping[str, Any], name: str) -> list[str]:
    """A name is a claim's own, which may hold dots, or else a path of them."""
    value: Any = claims
    for step in [name] if name in claims else name.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    values = value if isinstance(value, list | dict) else [value]
    return [item for item in values if isinstance(item, str)]


def _plain(group: str) -> str:
    # Keycloak sends a top-level group as a path.
    return group.removeprefix("/")


def _unlink_users() -> None:
    """A subject means nothing to another issuer. Users who have no other way in go with the provider."""
    for user in User.objects.exclude(subject=""):
        if user.has_password:
            User.objects.filter(pk=user.pk).update(subject="")
        else:
            remove_user(PROVIDER, user)
