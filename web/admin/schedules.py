"""A product's schedule."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from evaluation.alerts.models import Schedule, time_zones
from evaluation.alerts.schedules import delete_schedule, save_schedule
from web.admin.pages import errors_on, page, render_page
from web.admin.scope import current_product


class ScheduleForm(forms.ModelForm):
    weekday = forms.TypedChoiceField(
        label=_("Weekday"), choices=WEEKDAYS, coerce=int, help_text=_("Only weekly runs use it.")
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=lambda: [(name, name) for name in time_zones()]
    )

    class Meta:
        model = Schedule
        fields = ["cadence", "at", "weekday", "time_zone", "include_generation"]
        widgets = {"at": forms.TimeInput(format="%H:%M", attrs={"type": "time"})}


@page(Role.EDITOR, post=Role.EDITOR)
def schedule(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    stored = Schedule.objects.filter(product=product).first()
    if "delete" in request.POST:
        if stored:
            delete_schedule(actor_of(request), stored)
        return redirect("dashboard")
    form = ScheduleForm(request.POST or None, instance=stored or Schedule(product=product))
    if form.is_valid():
        with errors_on(form):
            save_schedule(actor_of(request), form.instance)
            messages.success(request, _("The schedule is saved."))
            return redirect("dashboard")
    title = _("Schedule of %(product)s") % {"product": product.name}
    return render_page(request, "alerts/schedule.html", title, form=form, product=product, stored=stored)


urlpatterns = [path("schedule/", schedule, name="schedule")]
