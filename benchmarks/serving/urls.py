from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from config import urls
from web.api.base import ApiView


class EmptyView(ApiView):
    roles = {"GET": Role.VIEWER}
    schema = None

    def get(self, request: Request) -> Response:
        return Response({})


urlpatterns = [path("empty", EmptyView.as_view()), *urls.urlpatterns]
