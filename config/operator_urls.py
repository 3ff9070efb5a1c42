"""What the base domain serves: the site of AVS-IT."""

from django.urls import include, path
from django.views.generic import RedirectView

from config.urls import handler400, handler403, handler404, handler500  # noqa: F401

urlpatterns = [
    path("", RedirectView.as_view(url="/admin/"), name="home"),
    path("admin/", include("web.operator.urls")),
]
