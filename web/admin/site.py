"""The admin site, and the base of its model admins. AVS-IT's pages use its shell with their own menu."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver
from unfold.admin import ModelAdmin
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


class RoleModelAdmin(ModelAdmin):
    """Roles take the place of Django's permissions, and the use cases' audit entries that of its log."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return actor_of(request).may(Role.VIEWER)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return actor_of(request).may(Role.EDITOR)

    has_add_permission = has_delete_permission = has_change_permission

    def log_addition(self, *args: Any) -> None:
        """Django's log lives in the public schema, where no tenant's data may go."""

    log_change = log_deletions = log_addition
