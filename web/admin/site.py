"""The admin site. AVS-IT's pages use its shell with their own menu."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver
from unfold.sites import UnfoldAdminSite

from accounts.actors import actor_of
from accounts.roles import Role
from tenants.context import current_site_name, on_operator_site
from web.menu import menu_for


class Site(UnfoldAdminSite):
    """Unfold's shell with our menu. It serves its model admins; every other page is a plain view."""

    final_catch_all_view = False

    def get_urls(self) -> list[URLPattern | URLResolver]:
        # Django's admin reverses its own login and logout; our pages at the same paths answer instead.
        kept = {"index", "login", "logout", "jsi18n", "app_list"}
        return [url for url in super().get_urls() if isinstance(url, URLResolver) or url.name in kept]

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> HttpResponse:
        return redirect("/admin/")

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return []

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        if self.has_permission(request):
            actor = actor_of(request)
            context |= {
                "menu": menu_for(request, "web.operator" if on_operator_site() else "web.admin"),
                "site_owner": current_site_name(),
                "can_edit": actor.may(Role.EDITOR),
                "can_manage": actor.may(Role.ADMIN),
            }
        return context


site = Site("admin")
