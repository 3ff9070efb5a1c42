from django.urls import path

from web.admin.site import site
from web.subjects import collect

# Collected first: importing the subjects registers their model admins.
urlpatterns = collect("web.admin", "urlpatterns")
urlpatterns.append(path("", site.urls))
