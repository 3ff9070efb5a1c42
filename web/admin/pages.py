"""What every page of the admin shares: the role check, the shell and the showing of refusals."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from accounts.actors import actor_of
from accounts.roles import Role
from documents.models import Product
from tenants.errors import Refusal
from tenants.replies import error_page
from web.admin.scope import NoProduct
from web.admin.site import site

View = Callable[..., HttpResponseBase]


def page(get: Role | None = None, *, post: Role | None = None) -> Callable[[View], View]:
    """Open a view to GET and POST for these roles. A method without a role is not allowed."""
    roles = {method: role for method, role in [("GET", get), ("HEAD", get), ("POST", post)] if role}

    def decorate(view: View) -> View:
        @never_cache
        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            if request.method not in roles:
                return HttpResponseNotAllowed(roles)
            actor_of(request).require(roles[request.method])
            try:
                return view(request, *args, **kwargs)
            except NoProduct:
                return redirect("/admin/")
            except ValidationError as error:
                return _refused(request, 400, " ".join(error.messages))
            except Refusal as error:
                return _refused(request, error.status, error.detail)

        return checked

    return decorate


def render_page(request: HttpRequest, template: str, title: object, /, **context: Any) -> HttpResponse:
    """With `switch=True` the header offers the other products beside `product`."""
    if context.get("switch"):
        context["products"] = Product.objects.all()
    return render(request, template, site.each_context(request) | {"title": title} | context)


def go_back(request: HttpRequest, default: str = "/admin/") -> HttpResponse:
    """Redirect to the form's `next`, or else to the page that it was sent from."""
    target = request.POST.get("next") or request.headers.get("Referer", "")
    return redirect(
        target if url_has_allowed_host_and_scheme(target, request.get_host()) and "/" in target else default
    )


def paginate(request: HttpRequest, items: Any, per_page: int = 50) -> Page:
    return Paginator(items, per_page).get_page(request.GET.get("page"))


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show a use case's refusal on the form, so that nothing typed is lost."""
    try:
        yield
    except ValidationError as error:
        by_field = error.message_dict if hasattr(error, "error_dict") else {NON_FIELD_ERRORS: error.messages}
        for field, texts in by_field.items():
            form.add_error(field if field in form.fields else None, ValidationError(texts))
    except Refusal as error:
        form.add_error(None, error.detail)


def _refused(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    if request.method != "POST" or request.headers.get("Accept") == "application/json":
        return error_page(request, status, detail)
    messages.error(request, detail)
    return go_back(request)
