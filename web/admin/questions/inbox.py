"""Real users' questions and complaints."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.actors import actor_of
from accounts.roles import Role
from questions.inbox import delete_item, set_dismissed
from questions.models import InboxItem
from web.admin.pages import go_back, page, paginate, render_page
from web.admin.scope import current_product


@page(Role.VIEWER)
def inbox(request: HttpRequest) -> HttpResponse:
    product, status = current_product(request), request.GET.get("status")
    status = status if status in InboxItem.Status.values else InboxItem.Status.OPEN
    return render_page(
        request,
        "questions/inbox.html",
        _("Inbox"),
        product=product,
        switch=True,
        status=status,
        statuses=InboxItem.Status.choices,
        page=paginate(request, product.inbox.filter(status=status), 25),
        address=request.build_absolute_uri(reverse("api:inbox", args=[product.slug])),
    )


@page(post=Role.EDITOR)
def handle(request: HttpRequest, pk: int) -> HttpResponse:
    item, action = get_object_or_404(InboxItem, pk=pk), request.POST.get("action")
    if action == "delete":
        delete_item(actor_of(request), item)
    else:
        set_dismissed(actor_of(request), item, action == "dismiss")
    return go_back(request, reverse("inbox"))
