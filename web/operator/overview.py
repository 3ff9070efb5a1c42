"""All tenants on one page."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.roles import Role
from tenants.models import Domain
from tenants.overview import FILTERS, overview, totals
from web.admin.pages import page, paginate, render_page
from web.menu import MenuItem, Section


@page(Role.VIEWER)
def tenant_list(request: HttpRequest) -> HttpResponse:
    shown = request.GET.get("show", "")
    tenants = overview().filter(FILTERS.get(shown, Q()))
    if search := request.GET.get("search", "").strip():
        by_domain = Domain.objects.filter(domain__icontains=search).values("tenant")
        tenants = tenants.filter(Q(name__icontains=search) | Q(pk__in=by_domain))
    counts = totals()
    labels = {
        "": _("All"),
        "critical": _("Critical"),
        "warning": _("Warning"),
        "stale": _("Out of date"),
        "inactive": _("Not active"),
    }
    return render_page(
        request,
        "operator/tenants.html",
        _("Tenants"),
        page=paginate(request, tenants),
        tabs=[(name, label, counts[f"{name or 'all'}_count"]) for name, label in labels.items()],
        shown=shown,
        search=search,
    )


urlpatterns = [path("", tenant_list, name="tenants")]
menu = [MenuItem(Section.MANAGE, 10, gettext_lazy("Tenants"), "domain", "tenants")]
