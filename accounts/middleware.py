"""Applies to a request what follows from its user: their language, their quota, a missing second factor."""

from collections.abc import Callable

from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.utils import translation

from accounts import second_factor
from accounts.models import User
from tenants.context import on_operator_site
from tenants.errors import Throttled
from tenants.quotas import count_request
from tenants.replies import error_page


class AccountMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        user = request.user
        if not isinstance(user, User):
            return self.get_response(request)
        if user.language:
            translation.activate(user.language)
            request.LANGUAGE_CODE = user.language
        if second_factor.is_required() and not user.has_second_factor:
            # The session dates from the demo, or from before the factor was taken away.
            logout(request)
        if not on_operator_site():
            try:
                count_request("users")
            except Throttled as error:
                return error_page(request, error.status, error.detail, error.retry_after)
        return self.get_response(request)
