"""Where alerts are sent."""

import re
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.postgres.forms import SimpleArrayField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from evaluation.alerts.channels import delete_channel, save_channel, send_test
from evaluation.alerts.models import Channel, Delivery
from web.admin.pages import errors_on, page, render_page
from web.menu import MenuItem, Section

URL_HELP = {
    Channel.Kind.SLACK: _("In Slack, add an incoming webhook to the channel and copy its URL."),
    Channel.Kind.TEAMS: _(
        "In Teams, add a workflow that posts webhook alerts to the channel and copy its URL."
    ),
    Channel.Kind.WEBHOOK: _("Each alert is posted here as JSON, with a Standard Webhooks signature."),
}


class AddressesField(SimpleArrayField):
    def to_python(self, value: Any) -> Any:
        return super().to_python(list(dict.fromkeys(re.findall(r"[^\s,;]+", value or ""))))


class ChannelForm(forms.ModelForm):
    addresses = AddressesField(forms.EmailField(), label=_("Email addresses"), delimiter=", ")
    url = forms.CharField(label=_("Webhook URL"), widget=forms.TextInput(attrs={"autocomplete": "off"}))

    class Meta:
        model = Channel
        fields = ["name", "addresses", "url", "product", "language", "active"]

    def __init__(self, data: Any, channel: Channel) -> None:
        super().__init__(data, instance=channel, initial={"url": ""})
        self.fields["product"].empty_label = _("All products")  # type: ignore[attr-defined]
        del self.fields["url" if channel.kind == Channel.Kind.EMAIL else "addresses"]
        if url := self.fields.get("url"):
            url.required = not channel.pk
            keep = _("A URL at %(host)s is stored. Leave this empty to keep it.") % {"host": channel.host}
            url.help_text = keep if channel.pk else URL_HELP[Channel.Kind(channel.kind)]

    def clean_url(self) -> str:
        return self.cleaned_data["url"] or self.instance.url


@page(Role.ADMIN)
def channels(request: HttpRequest) -> HttpResponse:
    rows = Channel.objects.select_related("product")
    return render_page(request, "alerts/channels.html", _("Notifications"), rows=rows, kinds=Channel.Kind)


@page(Role.ADMIN, post=Role.ADMIN)
def add_channel(request: HttpRequest) -> HttpResponse:
    asked = request.GET.get("kind")
    kind = Channel.Kind(asked) if asked in Channel.Kind.values else Channel.Kind.EMAIL
    return _edit(request, Channel(kind=kind, name=str(kind.label), language=str(get_language())))


@page(Role.ADMIN, post=Role.ADMIN)
def channel(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Channel, pk=pk)
    if "delete" in request.POST:
        delete_channel(actor_of(request), found)
        return redirect("channels")
    if "test" in request.POST:
        send_test(actor_of(request), found)
        return redirect("channel", pk)
    return _edit(request, found)


def _edit(request: HttpRequest, channel: Channel) -> HttpResponse:
    title, form, secret = channel.name, ChannelForm(request.POST or None, channel), None
    if form.is_valid():
        with errors_on(form):
            secret = save_channel(actor_of(request), channel)
            messages.success(request, _("The channel is saved."))
            if not secret:
                return redirect("channel", channel.pk)
            form = ChannelForm(None, channel)
    deliveries = list(channel.deliveries.reverse()[:10]) if channel.pk else []
    return render_page(
        request,
        "alerts/channel.html",
        title,
        form=form,
        channel=channel,
        secret=secret,
        deliveries=deliveries,
        sending=any(delivery.state == Delivery.State.PENDING for delivery in deliveries),
    )


urlpatterns = [
    path("notifications/", channels, name="channels"),
    path("notifications/add/", add_channel, name="channel-add"),
    path("notifications/<int:pk>/", channel, name="channel"),
]
menu = [MenuItem(Section.MANAGE, 50, _("Notifications"), "send", "channels", Role.ADMIN)]
