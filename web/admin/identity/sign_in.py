"""The pages that are open to everyone: signing in and out, invitations and forgotten passwords."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils import translation
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from accounts.links import Purpose, link_user, use_link
from accounts.models import IdentityProvider, User
from accounts.passwords import check_credentials, request_reset, set_password_by_link
from accounts.sessions import begin_session
from accounts.throttling import client_network
from tenants.context import current_site_name, on_operator_site
from tenants.errors import Throttled
from tenants.replies import error_page
from web.admin.identity.forms import NewPasswordForm, email_field, password_field
from web.admin.pages import View, errors_on


class SignInForm(forms.Form):
    username = email_field(autocomplete="username", autofocus=True)
    password = password_field(gettext_lazy("Password"))


class ForgottenForm(forms.Form):
    email = email_field(autocomplete="username", autofocus=True)


def open_page(view: View) -> View:
    """A page that needs no sign-in."""
    return never_cache(sensitive_post_parameters()(require_http_methods(["GET", "HEAD", "POST"])(view)))


@contextmanager
def attempt_on(form: forms.Form) -> Iterator[None]:
    """Like `errors_on`, and `render_open` then answers too many attempts with 429."""
    with errors_on(form):
        try:
            yield
        except Throttled as error:
            form.add_error(None, ValidationError(error.detail, "throttled", {"seconds": error.retry_after}))


def render_open(
    request: HttpRequest, title: str, template: str = "identity/open.html", **context: Any
) -> HttpResponse:
    response = render(request, template, {"title": title, "site_name": current_site_name(), **context})
    for error in context["form"].non_field_errors().as_data() if "form" in context else []:
        if error.code == "throttled":
            response.status_code, response["Retry-After"] = 429, error.params["seconds"]
    return response


def next_page(request: HttpRequest) -> str:
    target = request.GET.get("next", "")
    return target if target.startswith("/") and url_has_allowed_host_and_scheme(target, None) else "/admin/"


def admit(request: HttpRequest, user: User, method: str, target: str = "/admin/") -> HttpResponse:
    """Go on after the first proof: to the target, or to the second factor."""
    if begin_session(request, user, method):
        return redirect(target)
    return redirect(reverse("sign-in-code", query={"next": target}))


@open_page
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method != "POST" and request.user.is_authenticated:
        return redirect(next_page(request))
    form = SignInForm(request.POST or None)
    if form.is_valid():
        with attempt_on(form):
            email, password = form.cleaned_data["username"], form.cleaned_data["password"]
            user = check_credentials(email, password, client_network(request))
            return admit(request, user, "password", next_page(request))
    has_provider = not on_operator_site() and IdentityProvider.objects.exists()
    return render_open(
        request,
        _("Sign in"),
        "identity/sign_in.html",
        form=form,
        submit=_("Sign in"),
        has_provider=has_provider,
    )


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("sign-in")


@never_cache
@require_GET
def sign_in_by_link(request: HttpRequest) -> HttpResponse:
    """These links are never emailed, so no mail scanner uses one up."""
    if user := use_link(request.GET.get("key", ""), Purpose.SIGN_IN):
        return admit(request, user, "link")
    return redirect("/admin/") if request.user.is_authenticated else _spent_link(request)


@open_page
def choose_password(request: HttpRequest, purpose: Purpose) -> HttpResponse:
    key = request.GET.get("key", "")
    user = link_user(key, purpose)
    if user is None:
        return _spent_link(request)
    if user.language:
        translation.activate(user.language)
    form = NewPasswordForm(request.POST or None)
    if form.is_valid():
        with attempt_on(form):
            return admit(
                request, set_password_by_link(key, purpose, form.cleaned_data["new_password"]), "link"
            )
    return render_open(
        request, _("Choose your password"), form=form, email=user.email, submit=_("Save and sign in")
    )


@open_page
def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = ForgottenForm(request.POST or None)
    if form.is_valid():
        with attempt_on(form):
            request_reset(form.cleaned_data["email"], client_network(request))
            messages.success(request, _("If we know this address, an email with a link is on its way."))
            return redirect("sign-in")
    intro = _("We will email you a link with which you choose a new one.")
    return render_open(
        request, _("Forgot your password?"), form=form, intro=intro, submit=_("Send the link"), back=True
    )


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    """What a failed CSRF check shows."""
    return error_page(
        request, 403, _("The form has expired, or cookies are off. Reload the page and try again.")
    )


def _spent_link(request: HttpRequest) -> HttpResponse:
    intro = _("Sign in, use “Forgot your password?”, or ask for a new link.")
    response = render_open(request, _("This link has expired or was used already."), intro=intro, back=True)
    response.status_code = 404
    return response


urlpatterns = [
    path("login/", sign_in, name="sign-in"),
    path("logout/", sign_out, name="sign-out"),
    path("forgotten/", forgotten_password, name="forgotten-password"),
    path(f"{Purpose.SIGN_IN}/", sign_in_by_link, name="sign-in-link"),
    path(f"{Purpose.INVITATION}/", choose_password, {"purpose": Purpose.INVITATION}, name="invitation"),
    path(f"{Purpose.RESET}/", choose_password, {"purpose": Purpose.RESET}, name="password-reset"),
]
