"""The sidebar's entries. A subject lists its own in `menu`."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.db import models
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from accounts.actors import actor_of
from accounts.roles import Role
from web.subjects import collect


class Section(models.IntegerChoices):
    QUALITY = 1, _("Quality")
    CONTENT = 2, _("Content")
    IMPROVE = 3, _("Improve")
    ANSWERS = 4, _("Answers")
    MANAGE = 5, _("Administration")


@dataclass(frozen=True)
class MenuItem:
    section: Section
    order: int
    title: StrOrPromise
    icon: str
    route: str
    role: Role = Role.VIEWER


def menu_for(request: HttpRequest, package: str) -> list[dict[str, Any]]:
    """The entries that the user may open. The current one is that with the longest matching path."""
    actor = actor_of(request)
    links = [(item, reverse(item.route)) for item in _items(package) if actor.may(item.role)]
    current = max((url for _item, url in links if request.path.startswith(url)), key=len, default=None)
    return [{"item": item, "url": url, "current": url == current} for item, url in links]


@cache
def _items(package: str) -> list[MenuItem]:
    return sorted(collect(package, "menu"), key=lambda item: (item.section, item.order))
