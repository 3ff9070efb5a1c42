"""Tags and filters that every template has."""

from typing import Any

from django import template
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.translation import gettext as _

from tenants.messages import show

register = template.Library()

BADGE_ICONS = {
    "ok": "check_circle",
    "warning": "warning",
    "critical": "error",
    "info": "info",
    "neutral": "radio_button_unchecked",
    "busy": "progress_activity",
}


@register.filter
def score(value: float | None, digits: int = 2) -> str:
    """0.91 in the reader's spelling, or a dash for a figure that is missing."""
    return number_format(f"{value:.{digits}f}") if isinstance(value, int | float) else "–"


@register.filter
def percent(value: float | None, digits: int = 0) -> str:
    if not isinstance(value, int | float):
        return "–"
    return _("%(number)s%%") % {"number": score(value * 100, digits)}


@register.filter
def interval(bounds: Any, digits: int = 2) -> str:
    if not bounds:
        return "–"
    return _("%(low)s to %(high)s") % {"low": score(bounds[0], digits), "high": score(bounds[1], digits)}


@register.filter
def number(value: int) -> str:
    return number_format(value, force_grouping=True)


@register.filter
def shown(stored: dict[str, Any] | None) -> str:
    """A stored `Message`, translated."""
    return show(stored) or ""


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<span class="material-symbols-outlined" aria-hidden="true">{}</span>', name)


@register.simple_tag
def badge(kind: str, text: object) -> str:
    """A state as symbol, word and colour, so that colour never stands alone."""
    return format_html('<span class="avs-badge avs-{}">{}{}</span>', kind, icon(BADGE_ICONS[kind]), text)


@register.simple_tag
def level(name: str | None) -> str:
    """The badge of an alert level."""
    labels = {"ok": _("OK"), "warning": _("Warning"), "critical": _("Critical")}
    return badge(name, labels[name]) if name else badge("neutral", _("Not evaluated"))
