"""A user's own language and password."""

from typing import cast

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import User
from accounts.passwords import confirm_password, set_password
from accounts.roles import Role
from web.admin.identity.forms import NewPasswordForm, language_field, password_field
from web.admin.pages import errors_on, page, render_page


class LanguageForm(forms.Form):
    language = language_field(gettext_lazy("Language of pages and emails"))


class ChangePasswordForm(NewPasswordForm):
    password = password_field(gettext_lazy("Current password"))
    field_order = ["password"]


def own_account(request: HttpRequest) -> User:
    """The signed-in user, for pages that change how they sign in."""
    user = cast(User, request.user)
    if user.visit_ends_at:
        raise PermissionDenied(_("A visitor from AVS-IT has no account here."))
    return user


@page(Role.VIEWER, post=Role.VIEWER)
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = LanguageForm(request.POST or None, initial={"language": user.language})
    if not form.is_valid():
        return render_page(request, "identity/account.html", _("Your account"), form=form)
    user.language = form.cleaned_data["language"]
    user.save(update_fields=["language"])
    response = redirect("account")
    # The cookie carries the choice to the sign-in page, where no user is known.
    if user.language:
        response.set_cookie(settings.LANGUAGE_COOKIE_NAME, user.language, max_age=365 * 24 * 3600)
    else:
        response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)
    return response


@page(Role.VIEWER, post=Role.VIEWER)
def change_password(request: HttpRequest) -> HttpResponse:
    user = own_account(request)
    form = ChangePasswordForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            confirm_password(user, form.cleaned_data["password"])
            set_password(user, form.cleaned_data["new_password"])
            update_session_auth_hash(request, user)
            messages.success(request, _("Your password is changed, and other devices are signed out."))
            return redirect("account")
    return render_page(
        request, "parts/form_page.html", _("Change password"), form=form, cancel_url=reverse("account")
    )


urlpatterns = [
    path("account/", account, name="account"),
    path("account/password/", change_password, name="password-change"),
]
