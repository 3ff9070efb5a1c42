"""The alert history."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from evaluation.alerts.models import Alert
from evaluation.alerts.noticing import acknowledge
from tenants.messages import show
from web.admin.pages import go_back, page, paginate, render_page
from web.menu import MenuItem, Section

ALERTS = Alert.objects.with_details()


@page(Role.VIEWER)
def alerts(request: HttpRequest) -> HttpResponse:
    only_open = "open" in request.GET
    rows = paginate(request, ALERTS.open() if only_open else ALERTS.all())
    return render_page(request, "alerts/list.html", _("Alerts"), page=rows, only_open=only_open)


@page(Role.VIEWER, post=Role.EDITOR)
def alert(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(ALERTS, pk=pk)
    if request.method == "POST":
        acknowledge(actor_of(request), found)
        return go_back(request, request.path)
    return render_page(request, "alerts/detail.html", show(found.headline), alert=found)


urlpatterns = [path("alerts/", alerts, name="alerts"), path("alerts/<int:pk>/", alert, name="alert")]
menu = [MenuItem(Section.QUALITY, 30, _("Alerts"), "notifications", "alerts")]
