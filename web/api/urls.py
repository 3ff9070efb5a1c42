from django.urls import include, path

from web.subjects import collect

app_name = "api"
urlpatterns = [
    path("api/v1/", include(collect("web.api", "urlpatterns"))),
    path("admin/evaluation/", include(collect("web.api", "evaluation_urlpatterns"))),
]
