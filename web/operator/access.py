"""Ways into a tenant: a visit by AVS-IT, and an invitation for an admin."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_tenants.utils import tenant_context

from accounts.actors import actor_of
from accounts.roles import Role
from accounts.tenancy import readmit_admin
from accounts.visits import open_visit
from tenants.models import Tenant
from web.admin.identity.forms import email_field
from web.admin.identity.users import show_invitation
from web.admin.pages import errors_on, page, render_page


class VisitForm(forms.Form):
    reason = forms.CharField(
        label=gettext_lazy("Reason"),
        max_length=300,
        help_text=gettext_lazy("The customer's administrators can read it."),
    )


class AdminForm(forms.Form):
    email = email_field()
    lost_device = forms.BooleanField(
        label=gettext_lazy("They have lost their device for two-step sign-in"), required=False
    )


@page(Role.EDITOR, post=Role.EDITOR)
def enter(request: HttpRequest, pk: int) -> HttpResponse:
    tenant = get_object_or_404(Tenant, pk=pk)
    title, back = _("Enter %(name)s") % {"name": tenant.name}, reverse("tenant", args=[pk])
    form = VisitForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            # A link, since the content security policy lets no form redirect to another domain.
            return render_page(
                request,
                "identity/secret.html",
                title,
                intro=_("This link works once, within five minutes."),
                secret=open_visit(actor_of(request), tenant, form.cleaned_data["reason"]),
                open_label=_("Open the tenant"),
                done_url=back,
            )
    intro = _(
        "You work there as an editor for one hour. The tenant's audit log shows your visit and your changes."
    )
    return render_page(
        request,
        "parts/form_page.html",
        title,
        form=form,
        intro=intro,
        submit=_("Create the link"),
        cancel_url=back,
    )


@page(Role.ADMIN, post=Role.ADMIN)
def invite(request: HttpRequest, pk: int) -> HttpResponse:
    tenant = get_object_or_404(Tenant, pk=pk)
    back = reverse("tenant", args=[pk])
    form = AdminForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            invitation = readmit_admin(actor_of(request), tenant, **form.cleaned_data)
            with tenant_context(tenant):
                sent = invitation.send()
            return show_invitation(request, invitation, sent, back)
    return render_page(
        request,
        "parts/form_page.html",
        _("Invite an administrator to %(name)s") % {"name": tenant.name},
        form=form,
        intro=_("For a customer who is locked out. Make sure that you know who is asking."),
        submit=_("Send the invitation"),
        cancel_url=back,
    )


urlpatterns = [
    path("tenants/<int:pk>/enter/", enter, name="tenant-enter"),
    path("tenants/<int:pk>/invite/", invite, name="tenant-invite"),
]
