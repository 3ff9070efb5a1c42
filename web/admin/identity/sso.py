"""Setting up the tenant's identity provider, and signing in through it."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from accounts import openid, sso
from accounts.actors import actor_of
from accounts.models import IdentityProvider
from accounts.roles import Role
from accounts.throttling import client_network, count_attempt
from tenants.context import current_site_url
from tenants.errors import Refusal
from web.admin.identity.forms import LinesField, password_field
from web.admin.identity.sign_in import admit, next_page
from web.admin.pages import errors_on, page, render_page

TARGET = "after_single_sign_on"
STARTS_PER_WINDOW = 300


class ProviderForm(forms.ModelForm):
    client_secret = password_field(gettext_lazy("Client secret"), "new-password", required=False)
    admin_groups = LinesField(
        label=gettext_lazy("Groups of administrators"), help_text=gettext_lazy("One per line.")
    )
    editor_groups = LinesField(label=gettext_lazy("Groups of editors"))
    viewer_groups = LinesField(label=gettext_lazy("Groups of viewers"))

    field_order = ["issuer", "client_id", "client_secret", "admin_groups", "editor_groups", "viewer_groups"]

    class Meta:
        model = IdentityProvider
        fields = [
            "issuer",
            "client_id",
            "scopes",
            "groups_claim",
            "admin_groups",
            "editor_groups",
            "viewer_groups",
        ]


@page(Role.ADMIN, post=Role.ADMIN)
def provider_page(request: HttpRequest) -> HttpResponse:
    provider = sso.stored_or_new_provider()
    exists = bool(provider.issuer)
    form = ProviderForm(request.POST or None, instance=provider)
    if exists:
        form.fields["client_secret"].help_text = _("Leave it empty to keep the stored secret.")
    if form.is_valid():
        with errors_on(form):
            sso.save_provider(actor_of(request), form.cleaned_data)
            messages.success(request, _("Single sign-on is set up."))
            return redirect("sso")
    return render_page(
        request, "identity/sso.html", _("Single sign-on"), form=form, exists=exists, callback=_callback()
    )


@page(post=Role.ADMIN)
def remove_provider(request: HttpRequest) -> HttpResponse:
    sso.remove_provider(actor_of(request), get_object_or_404(IdentityProvider))
    messages.success(request, _("Single sign-on is switched off."))
    return redirect("sso")


@never_cache
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    provider = get_object_or_404(IdentityProvider)
    if not _callback().startswith(f"{request.scheme}://{request.get_host()}/") and "moved" not in request.GET:
        # The provider returns to the main domain, so the session has to start there.
        query = request.GET.copy()
        query["moved"] = "1"
        return redirect(current_site_url(f"{request.path}?{query.urlencode()}"))
    try:
        count_attempt({f"sso from {client_network(request)}": STARTS_PER_WINDOW})
        request.session[TARGET] = next_page(request)
        return openid.redirect_to_provider(request, provider, _callback())
    except (ValidationError, Refusal) as error:
        return _failed(request, error)


@never_cache
@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    provider = get_object_or_404(IdentityProvider)
    target = request.session.pop(TARGET, None)
    if target is None:
        return redirect("sign-in")
    try:
        claims = openid.verified_claims(
            request, provider, lambda found: "email" in found and sso.role_from(provider, found) is not None
        )
        return admit(request, sso.user_from(provider, claims), "sso", target)
    except (ValidationError, Refusal) as error:
        return _failed(request, error)


def _callback() -> str:
    return current_site_url(reverse("sso-finish"))


def _failed(request: HttpRequest, error: ValidationError | Refusal) -> HttpResponse:
    messages.error(request, error.detail if isinstance(error, Refusal) else " ".join(error.messages))
    return redirect("sign-in")


urlpatterns = [
    path("users/sso/", provider_page, name="sso"),
    path("users/sso/remove/", remove_provider, name="sso-remove"),
    path("login/sso/", start, name="sso-start"),
    path("login/sso/callback/", finish, name="sso-finish"),
]
