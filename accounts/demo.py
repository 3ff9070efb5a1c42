"""Getting into the demo without a password."""

from django_tenants.utils import schema_context, tenant_context

from accounts.links import Purpose, issue_link
from accounts.models import User
from accounts.roles import Role
from accounts.users import add_user
from tenants.models import Tenant


def sign_in_link(tenant: Tenant | None, email: str, language: str = "") -> str:
    """A link that signs this admin in once, to the tenant or, with None, to the AVS-IT site."""
    with tenant_context(tenant) if tenant else schema_context("public"):
        user = User.objects.filter(email=email).first() or add_user(email, Role.ADMIN, language)
        user.links.all().delete()
        return issue_link(user, Purpose.SIGN_IN)
