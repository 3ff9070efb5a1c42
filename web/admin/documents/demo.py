"""The demo's harmful upload, to download or to upload with one click."""

from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from accounts.actors import actor_of
from accounts.roles import Role
from evaluation.demo import HARMFUL_FILE, offers_harmful_upload, upload_harmful_file
from web.admin.documents.uploading import report_url
from web.admin.pages import page
from web.admin.scope import current_product


@page(Role.VIEWER, post=Role.EDITOR)
def demo_file(request: HttpRequest) -> HttpResponseBase:
    if request.method != "POST":
        return FileResponse(HARMFUL_FILE.open("rb"), as_attachment=True)
    product = current_product(request)
    if not offers_harmful_upload(product):
        return redirect("documents")
    return redirect(report_url(upload_harmful_file(actor_of(request), product)))


urlpatterns = [path("documents/demo-file/", demo_file, name="demo-file")]
