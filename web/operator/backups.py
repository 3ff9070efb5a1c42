"""Exporting a tenant to a file, and restoring one."""

from contextlib import ExitStack
from tempfile import TemporaryFile

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts import audit
from accounts.actors import actor_of
from accounts.roles import Role
from tenants.backup import export_tenant, restore_tenant
from tenants.models import Tenant
from web.admin.pages import errors_on, page, render_page


class RestoreForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("Exported file"), widget=forms.FileInput({"accept": ".zip"}))
    slug = forms.CharField(
        label=gettext_lazy("Short name"),
        required=False,
        help_text=gettext_lazy("Leave it empty for the one in the file. Another one makes a copy."),
    )
    replace = forms.BooleanField(
        label=gettext_lazy("Replace the tenant with this short name"),
        required=False,
        help_text=gettext_lazy("The replaced tenant is kept, suspended, under another short name."),
    )


@page(post=Role.ADMIN)
def export(request: HttpRequest, pk: int) -> FileResponse:
    tenant = get_object_or_404(Tenant, pk=pk)
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        export_tenant(tenant, file)
        audit.record(actor_of(request), "tenant.export", tenant.slug)
        on_failure.pop_all()
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{tenant.slug}-{timezone.localdate()}.zip")


@page(Role.ADMIN, post=Role.ADMIN)
def restore(request: HttpRequest) -> HttpResponse:
    form = RestoreForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        values = form.cleaned_data
        with errors_on(form):
            tenant = restore_tenant(values["file"], slug=values["slug"] or None, replace=values["replace"])
            audit.record(actor_of(request), "tenant.restore", tenant.slug, replace=values["replace"])
            messages.success(request, _("%(name)s has been restored.") % {"name": tenant.name})
            return redirect("tenant", tenant.pk)
    title = _("Restore a tenant")
    return render_page(
        request, "parts/form_page.html", title, form=form, submit=title, cancel_url=reverse("tenants")
    )


urlpatterns = [
    path("tenants/<int:pk>/export/", export, name="tenant-export"),
    path("tenants/restore/", restore, name="tenant-restore"),
]
