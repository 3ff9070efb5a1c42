"""Admins invite and remove users, and set their roles."""

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from accounts import second_factor, users
from accounts.actors import actor_of
from accounts.models import User
from accounts.roles import Role
from tenants.context import on_operator_site
from web.admin.identity.forms import email_field, language_field, role_field
from web.admin.pages import errors_on, page, paginate, render_page
from web.menu import MenuItem, Section


class RoleForm(forms.Form):
    role = role_field()


class InvitationForm(RoleForm):
    email = email_field(autofocus=True)
    language = language_field(gettext_lazy("Language"))
    field_order = ["email"]


@page(Role.ADMIN)
def user_list(request: HttpRequest) -> HttpResponse:
    present = User.objects.filter(Q(visit_ends_at=None) | Q(visit_ends_at__gt=timezone.now()))
    return render_page(
        request,
        "identity/users.html",
        _("Users"),
        page=paginate(request, present),
        has_sso=not on_operator_site(),
    )


@page(Role.ADMIN, post=Role.ADMIN)
def invite(request: HttpRequest) -> HttpResponse:
    form = InvitationForm(request.POST or None, initial={"role": Role.EDITOR, "language": get_language()})
    if form.is_valid():
        with errors_on(form):
            invitation = users.invite_user(actor_of(request), **form.cleaned_data)
            return show_invitation(request, invitation, invitation.send(), reverse("users"))
    return render_page(
        request,
        "parts/form_page.html",
        _("Invite a user"),
        form=form,
        submit=_("Send the invitation"),
        cancel_url=reverse("users"),
    )


@page(Role.ADMIN, post=Role.ADMIN)
def user_page(request: HttpRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    form = RoleForm(request.POST or None, initial={"role": user.role})
    if form.is_valid():
        with errors_on(form):
            users.set_role(actor_of(request), user, form.cleaned_data["role"])
            messages.success(request, _("The role has been saved."))
            return redirect("account" if user == request.user else "users")
    return render_page(request, "identity/user.html", user.email, form=form, member=user)


@page(post=Role.ADMIN)
def invite_again(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = users.invite_again(actor_of(request), get_object_or_404(User, pk=pk))
    return show_invitation(request, invitation, invitation.send(), reverse("users"))


@page(post=Role.ADMIN)
def forget_device(request: HttpRequest, pk: int) -> HttpResponse:
    second_factor.disable(actor_of(request), get_object_or_404(User, pk=pk))
    messages.success(request, _("The device has been removed."))
    return redirect("user", pk)


@page(post=Role.ADMIN)
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    users.remove_user(actor_of(request), user)
    messages.success(request, _("%(email)s has been removed.") % {"email": user.email})
    return redirect("users")


def show_invitation(
    request: HttpRequest, invitation: users.Invitation, sent: bool, done_url: str
) -> HttpResponse:
    intro = (
        _("This link is on its way to %(email)s by email. It works once, within seven days.")
        if sent
        else _("No email could be sent to %(email)s. Pass on this link. It works once, within seven days.")
    )
    return render_page(
        request,
        "identity/secret.html",
        _("Invitation"),
        intro=intro % {"email": invitation.user.email},
        secret=invitation.link,
        done_url=done_url,
    )


urlpatterns = [
    path("users/", user_list, name="users"),
    path("users/invite/", invite, name="user-invite"),
    path("users/<int:pk>/", user_page, name="user"),
    path("users/<int:pk>/invite/", invite_again, name="user-invite-again"),
    path("users/<int:pk>/forget-device/", forget_device, name="user-forget-device"),
    path("users/<int:pk>/remove/", remove, name="user-remove"),
]
menu = [MenuItem(Section.MANAGE, 20, gettext_lazy("Users"), "group", "users", Role.ADMIN)]
