"""One tenant's page, and suspending, resuming and deleting it."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django_tenants.utils import tenant_context

from accounts import tenancy
from accounts.actors import actor_of
from accounts.models import User
from accounts.roles import Role
from evaluation.usage import measure_usage
from tenants.context import served_tenants
from tenants.models import Tenant, Usage, site_url
from tenants.provisioning import domains_of
from web.admin.pages import errors_on, page, render_page


class DeletionForm(forms.Form):
    confirmation = forms.CharField(widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}))


@page(Role.VIEWER)
def tenant_page(request: HttpRequest, pk: int) -> HttpResponse:
    tenant = get_object_or_404(Tenant, pk=pk)
    served = served_tenants().filter(pk=pk).exists()
    admins = []
    if served:
        with tenant_context(tenant):
            measure_usage()
            admins = list(User.objects.members().filter(role=Role.ADMIN))
    return render_page(
        request,
        "operator/tenant.html",
        tenant.name,
        tenant=tenant,
        served=served,
        admins=admins,
        usage=Usage.objects.filter(tenant=tenant).first(),
        addresses=[(domain, site_url(domain)) for domain in domains_of(tenant)],
        product_states=tenant.product_states.order_by("name"),
    )


@page(post=Role.ADMIN)
def suspend(request: HttpRequest, pk: int) -> HttpResponse:
    tenancy.suspend(actor_of(request), get_object_or_404(Tenant, pk=pk))
    return redirect("tenant", pk)


@page(post=Role.ADMIN)
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    tenancy.resume(actor_of(request), get_object_or_404(Tenant, pk=pk))
    messages.success(request, _("The tenant is active again."))
    return redirect("tenant", pk)


@page(Role.ADMIN, post=Role.ADMIN)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    tenant = get_object_or_404(Tenant, pk=pk)
    form = DeletionForm(request.POST or None)
    form.fields["confirmation"].label = _("Type “%(slug)s” to confirm") % {"slug": tenant.slug}
    if form.is_valid():
        with errors_on(form):
            tenancy.schedule_deletion(actor_of(request), tenant, form.cleaned_data["confirmation"])
            return redirect("tenant", pk)
    days = settings.AVS_DELETION_GRACE_DAYS
    intro = ngettext(
        "The tenant is suspended at once. After %(count)s day all its data is deleted for good.",
        "The tenant is suspended at once. After %(count)s days all its data is deleted for good.",
        days,
    )
    return render_page(
        request,
        "parts/form_page.html",
        _("Delete %(name)s") % {"name": tenant.name},
        form=form,
        intro=intro % {"count": days},
        submit=_("Delete"),
        danger=True,
        cancel_url=reverse("tenant", args=[pk]),
    )


urlpatterns = [
    path("tenants/<int:pk>/", tenant_page, name="tenant"),
    path("tenants/<int:pk>/suspend/", suspend, name="tenant-suspend"),
    path("tenants/<int:pk>/resume/", resume, name="tenant-resume"),
    path("tenants/<int:pk>/delete/", delete, name="tenant-delete"),
]
