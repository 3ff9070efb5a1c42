from web.subjects import collect

urlpatterns = collect("web.operator", "urlpatterns")
