from django.urls import path

from web.operator.site import site
from web.subjects import collect

# Collected first: importing the subjects registers their model admins.
urlpatterns = collect("web.operator", "urlpatterns")
urlpatterns.append(path("", site.urls))
