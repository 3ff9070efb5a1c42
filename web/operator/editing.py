"""Creating a tenant, and changing its name, domains, quotas and granted hosts."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_tenants.utils import tenant_context

from accounts import tenancy
from accounts.actors import Actor, actor_of
from accounts.roles import Role
from evaluation.runs.chatbots import connect_chatbot
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from pipelines.products import create_product
from settings_app.models import TenantSettings
from tenants.addresses import clean_domain
from tenants.models import Tenant
from tenants.outbound import validate_url
from tenants.provisioning import domains_of
from web.admin.chatbots import PRESET_NAMES, HeadersForm
from web.admin.identity.forms import LinesField
from web.admin.identity.users import show_invitation
from web.admin.pages import errors_on, page, render_page


class TenantForm(forms.ModelForm):
    domains = LinesField(
        label=gettext_lazy("Domains"),
        help_text=gettext_lazy(
            "One per line. Links use the first. The subdomain of the short name always works."
        ),
    )
    granted_hosts = LinesField(label=gettext_lazy("Private hosts that this tenant may call"))

    class Meta:
        model = Tenant
        fields = tenancy.EDITABLE

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        networks = ", ".join(settings.AVS_OUTBOUND_ALLOW)
        self.fields["granted_hosts"].help_text = (
            _("One host or host:port per line. It must lie in %(networks)s.") % {"networks": networks}
            if networks
            else _("Grants have no effect until AVS_OUTBOUND_ALLOW names a network.")
        )

    def clean_domains(self) -> list[str]:
        return [clean_domain(domain) for domain in self.cleaned_data["domains"]]

    def quotas(self) -> list[forms.BoundField]:
        return [self[name] for name in tenancy.QUOTAS]


class NewTenantForm(TenantForm):
    email = forms.EmailField(label=gettext_lazy("Email address of the first administrator"), max_length=254)
    language = forms.ChoiceField(label=gettext_lazy("Language"), choices=settings.LANGUAGES)
    url = forms.CharField(
        label=gettext_lazy("Address"),
        required=False,
        validators=[validate_url],
        help_text=gettext_lazy("Leave it empty if the customer will upload documents or connect it later."),
    )
    preset = forms.ChoiceField(label=gettext_lazy("Kind of API"), choices=PRESET_NAMES, required=False)
    headers = HeadersForm.base_fields["headers"]

    class Meta(TenantForm.Meta):
        fields = ["slug", *tenancy.EDITABLE]

    def furnish(self, actor: Actor) -> None:
        values = self.cleaned_data
        TenantSettings(language=values["language"]).save()
        if values["url"]:
            product = create_product(actor, "chatbot", values["name"], values["language"])
            config = {
                "preset": values["preset"] or "plain",
                "url": values["url"],
                "headers": values["headers"],
            }
            connect_chatbot(actor, Pipeline(product=product, slug="chatbot", kind=Kind.HTTP, config=config))


@page(Role.ADMIN, post=Role.ADMIN)
def create(request: HttpRequest) -> HttpResponse:
    form = NewTenantForm(request.POST or None)
    if form.is_valid():
        tenant, values = form.instance, form.cleaned_data
        with errors_on(form):
            invitation = tenancy.open_tenant(
                actor_of(request),
                tenant,
                values["email"],
                domains=values["domains"],
                language=values["language"],
                furnish=form.furnish,
            )
            with tenant_context(tenant):
                sent = invitation.send()
            messages.success(request, _("%(name)s has been created.") % {"name": tenant.name})
            return show_invitation(request, invitation, sent, reverse("tenant", args=[tenant.pk]))
    title = _("Create a tenant")
    return render_page(
        request, "operator/form.html", title, form=form, submit=title, cancel_url=reverse("tenants")
    )


@page(Role.ADMIN, post=Role.ADMIN)
def change(request: HttpRequest, pk: int) -> HttpResponse:
    tenant = get_object_or_404(Tenant, pk=pk)
    title = tenant.name
    form = TenantForm(request.POST or None, instance=tenant, initial={"domains": domains_of(tenant)})
    if form.is_valid():
        with errors_on(form):
            tenancy.change_tenant(actor_of(request), tenant, form.cleaned_data["domains"])
            messages.success(request, _("The changes have been saved."))
            return redirect("tenant", pk)
    return render_page(
        request, "operator/form.html", title, form=form, cancel_url=reverse("tenant", args=[pk])
    )


urlpatterns = [
    path("tenants/new/", create, name="tenant-create"),
    path("tenants/<int:pk>/change/", change, name="tenant-change"),
]
