"""Admins create and revoke API tokens."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.actors import actor_of
from accounts.models import Token
from accounts.roles import Role
from accounts.tokens import create_token, revoke_token
from web.admin.identity.forms import role_field
from web.admin.pages import errors_on, page, paginate, render_page
from web.menu import MenuItem, Section


class TokenForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"), max_length=100, help_text=gettext_lazy("Which program will use it?")
    )
    role = role_field()
    days = forms.TypedChoiceField(
        label=gettext_lazy("Expires"),
        coerce=int,
        required=False,
        choices=[
            (30, gettext_lazy("In 30 days")),
            (90, gettext_lazy("In 90 days")),
            (365, gettext_lazy("In a year")),
            ("", gettext_lazy("Never")),
        ],
    )


@page(Role.ADMIN)
def token_list(request: HttpRequest) -> HttpResponse:
    return render_page(
        request, "identity/tokens.html", _("API tokens"), page=paginate(request, Token.objects.all())
    )


@page(Role.ADMIN, post=Role.ADMIN)
def create(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST or None, initial={"role": Role.VIEWER, "days": 365})
    if form.is_valid():
        values = form.cleaned_data
        expires_at = timezone.now() + timedelta(days=values["days"]) if values["days"] else None
        with errors_on(form):
            token, secret = create_token(actor_of(request), values["name"], values["role"], expires_at)
            return render_page(
                request,
                "identity/secret.html",
                token.name,
                intro=_("Copy the token and keep it like a password."),
                secret=secret,
                done_url=reverse("tokens"),
            )
    title = _("Create a token")
    return render_page(
        request, "parts/form_page.html", title, form=form, submit=title, cancel_url=reverse("tokens")
    )


@page(post=Role.ADMIN)
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    revoke_token(actor_of(request), get_object_or_404(Token, pk=pk))
    messages.success(request, _("The token has been revoked."))
    return redirect("tokens")


urlpatterns = [
    path("tokens/", token_list, name="tokens"),
    path("tokens/new/", create, name="token-create"),
    path("tokens/<int:pk>/revoke/", revoke, name="token-revoke"),
]
menu = [MenuItem(Section.MANAGE, 30, gettext_lazy("API tokens"), "key", "tokens", Role.ADMIN)]
