"""The page to browse the API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from accounts.roles import Role
from web.admin.pages import page
from web.menu import MenuItem, Section


@page(Role.VIEWER)
def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api_docs.html")


urlpatterns = [path("api/", api_docs, name="api-docs")]
menu = [MenuItem(Section.MANAGE, 70, _("API"), "code", "api-docs")]
