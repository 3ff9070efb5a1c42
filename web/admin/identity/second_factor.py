"""Setting up the second factor, and giving its code when signing in."""

import textwrap
from typing import Any

import segno
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts import second_factor
from accounts.actors import actor_of
from accounts.models import User
from accounts.passwords import confirm_password
from accounts.roles import Role
from accounts.sessions import complete_session, waiting_user
from tenants.encryption import cipher
from web.admin.identity.account import own_account
from web.admin.identity.forms import CodeForm, password_field
from web.admin.identity.sign_in import attempt_on, next_page, open_page, render_open
from web.admin.pages import errors_on, page, render_page

SEED = "second_factor_seed"


class SetupForm(CodeForm):
    password = password_field(gettext_lazy("Your password"))


@open_page
def sign_in_code(request: HttpRequest) -> HttpResponse:
    user = waiting_user(request)
    if user is None:
        return redirect("sign-in")
    form = CodeForm(request.POST or None)
    if not user.has_second_factor:
        return _first_setup(request, user, form)
    if form.is_valid():
        with attempt_on(form):
            second_factor.check_code(user, form.cleaned_data["code"])
            complete_session(request, user)
            return redirect(next_page(request))
    form.fields["code"].widget.attrs["autofocus"] = True
    intro = _("Enter the code from your authenticator app. Without your device, enter a recovery code.")
    return render_open(request, _("Two-step sign-in"), form=form, intro=intro, submit=_("Sign in"), back=True)


def _first_setup(request: HttpRequest, user: User, form: CodeForm) -> HttpResponse:
    if form.is_valid():
        with errors_on(form):
            codes = _enable(request, user, form.cleaned_data["code"])
            complete_session(request, user)
            return _show_recovery_codes(request, codes, next_page(request))
    context = _setup_context(request, user)
    return render_open(request, _("Set up two-step sign-in"), form=form, submit=_("Switch on"), **context)


@page(Role.VIEWER, post=Role.VIEWER)
def switch_on(request: HttpRequest) -> HttpResponse:
    user = own_account(request)
    if user.has_second_factor:
        return redirect("account")
    form = (SetupForm if user.has_password else CodeForm)(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            if user.has_password:
                confirm_password(user, form.cleaned_data["password"])
            codes = _enable(request, user, form.cleaned_data["code"])
            return _show_recovery_codes(request, codes, reverse("account"))
    context = _setup_context(request, user) | {"submit": _("Switch on"), "cancel_url": reverse("account")}
    return render_page(
        request, "identity/second_factor.html", _("Set up two-step sign-in"), form=form, **context
    )


@page(Role.VIEWER, post=Role.VIEWER)
def switch_off(request: HttpRequest) -> HttpResponse:
    user = own_account(request)
    form = CodeForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            second_factor.check_code(user, form.cleaned_data["code"])
            second_factor.disable(actor_of(request), user)
            messages.success(request, _("The device has been removed."))
            return redirect("account")
    return render_page(
        request,
        "parts/form_page.html",
        _("Remove the device"),
        form=form,
        intro=_("Enter a code from the app, or a recovery code. Afterwards you can set up another device."),
        submit=_("Remove the device"),
        danger=True,
        cancel_url=reverse("account"),
    )


def _seed(request: HttpRequest) -> str:
    """It stays the same while the user tries codes. Sessions are stored in the clear, the seed is not."""
    if SEED not in request.session:
        request.session[SEED] = cipher().encrypt(second_factor.new_seed().encode()).decode()
    return cipher().decrypt(request.session[SEED]).decode()


def _enable(request: HttpRequest, user: User, code: str) -> list[str]:
    codes = second_factor.enable(user, _seed(request), code)
    del request.session[SEED]
    return codes


def _setup_context(request: HttpRequest, user: User) -> dict[str, Any]:
    seed = _seed(request)
    picture = segno.make(second_factor.setup_uri(user, seed)).svg_data_uri(scale=4, light="#fff")
    return {"qr_code": picture, "seed": " ".join(textwrap.wrap(seed, 4))}


def _show_recovery_codes(request: HttpRequest, codes: list[str], target: str) -> HttpResponse:
    return render_page(
        request,
        "identity/secret.html",
        _("Your recovery codes"),
        intro=_("Keep these in a safe place. If you lose your device, each signs you in once."),
        secret="\n".join(codes),
        done_url=target,
    )


urlpatterns = [
    path("login/code/", sign_in_code, name="sign-in-code"),
    path("account/second-factor/", switch_on, name="second-factor-on"),
    path("account/second-factor/remove/", switch_off, name="second-factor-off"),
]
