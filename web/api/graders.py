"""A product's graders, their versions, and trying one on an answer."""

from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from graders.applying import MAX_TRIAL_TEXT, try_grader
from graders.editing import delete_grader, graders_of, save_grader
from graders.fields import MAX_LINE_LENGTH, MAX_LINES
from graders.kinds import KINDS
from graders.models import Grader, GraderVersion
from graders.samples import Sample
from web.api.base import ApiView


def _texts(max_length: int = MAX_LINE_LENGTH, **kwargs: Any) -> serializers.ListField:
    child = serializers.CharField(max_length=max_length)
    return serializers.ListField(child=child, max_length=MAX_LINES, required=False, **kwargs)


class GraderSerializer(serializers.Serializer):
    slug = serializers.SlugField(max_length=50, required=False)
    kind = serializers.CharField(help_text=f"One of: {', '.join(KINDS)}.")
    name = serializers.CharField(max_length=100, required=False, allow_blank=True)
    title = serializers.CharField(read_only=True, help_text="The name, or else that of the kind.")
    built_in = serializers.BooleanField(read_only=True)
    active = serializers.BooleanField(required=False)
    options = serializers.DictField(required=False, help_text="Those left out keep their values.")
    tags = _texts(help_text="With neither `tags` nor `questions` it grades every answer.")
    questions = _texts(help_text="Ids of questions.")
    threshold = serializers.FloatField(
        min_value=0,
        max_value=1,
        required=False,
        allow_null=True,
        help_text="The highest failure rate allowed.",
    )


class GraderVersionSerializer(serializers.ModelSerializer):
    version = serializers.CharField(source="digest")

    class Meta:
        model = GraderVersion
        fields = ("version", "number", "kind", "options", "model", "created_at")


class TrialSerializer(serializers.Serializer):
    kind = serializers.CharField()
    options = serializers.DictField(default=dict)
    question = serializers.CharField(max_length=MAX_TRIAL_TEXT, default="", allow_blank=True)
    answer = serializers.CharField(max_length=MAX_TRIAL_TEXT, allow_blank=True, trim_whitespace=False)
    passages = _texts(MAX_TRIAL_TEXT)
    reference_answer = serializers.CharField(max_length=MAX_TRIAL_TEXT, default=None, allow_null=True)
    record = serializers.DictField(default=None, allow_null=True)
    tool_calls = serializers.ListField(child=serializers.DictField(), max_length=MAX_LINES, default=list)
    answerable = serializers.BooleanField(default=True)


class VerdictSerializer(serializers.Serializer):
    outcome = serializers.CharField(help_text="`pass`, `fail`, `error` or `not_applicable`.")
    score = serializers.FloatField(allow_null=True)
    reason = serializers.CharField(allow_blank=True)
    marks = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="The start and end of each part of the answer that is at fault.",
    )
    details = serializers.ListField(child=serializers.DictField())


class GradersView(ApiView):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}

    @extend_schema(responses=GraderSerializer(many=True), operation_id="graders_list")
    def get(self, request: Request, product: str) -> Response:
        return self.listed(GraderSerializer, graders_of(self.product(product)))

    @extend_schema(request=GraderSerializer, responses={201: GraderSerializer})
    def post(self, request: Request, product: str) -> Response:
        grader = Grader(product=self.product(product), **self.valid(GraderSerializer))
        return Response(GraderSerializer(save_grader(self.actor, grader)).data, status=201)


class GraderView(ApiView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.EDITOR, "DELETE": Role.EDITOR}

    def grader(self, product: str, slug: str) -> Grader:
        for grader in graders_of(self.product(product)):
            if grader.slug == slug:
                return grader
        raise Http404(_("There is no grader %(slug)s.") % {"slug": slug})

    @extend_schema(responses=GraderSerializer)
    def get(self, request: Request, product: str, slug: str) -> Response:
        return Response(GraderSerializer(self.grader(product, slug)).data)

    @extend_schema(request=GraderSerializer, responses=GraderSerializer)
    def patch(self, request: Request, product: str, slug: str) -> Response:
        """Changed options make a new version when the grader is next used."""
        grader = self.grader(product, slug)
        changes = self.valid(GraderSerializer, partial=True)
        if (changes.get("slug", slug), changes.get("kind", grader.kind)) != (slug, grader.kind):
            raise ValidationError(_("A grader's short name and kind cannot be changed."))
        changes["options"] = grader.options | changes.get("options", {})
        for field, value in changes.items():
            setattr(grader, field, value)
        return Response(GraderSerializer(save_grader(self.actor, grader)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, product: str, slug: str) -> Response:
        """409 for a built-in grader. Past verdicts stay."""
        delete_grader(self.actor, self.grader(product, slug))
        return Response(status=204)


class GraderVersionsView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=GraderVersionSerializer(many=True))
    def get(self, request: Request, product: str, slug: str) -> Response:
        """The forms in which this grader has graded, newest first."""
        versions = GraderVersion.objects.filter(product=self.product(product), slug=slug).order_by("-number")
        return self.listed(GraderVersionSerializer, versions)


class TrialView(ApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=TrialSerializer, responses=VerdictSerializer)
    def post(self, request: Request, product: str) -> Response:
        """Try a grader on one answer without saving it. A judge's call counts towards the budget."""
        owner, data = self.product(product), self.valid(TrialSerializer)
        sample = Sample(
            data["question"],
            data["answer"],
            tuple(data.get("passages", ())),
            reference=data["reference_answer"],
            record=data["record"],
            tool_calls=tuple(data["tool_calls"]),
            answerable=data["answerable"],
        )
        verdict = try_grader(
            self.actor, Grader(product=owner, kind=data["kind"], options=data["options"]), sample
        )
        return Response(asdict(verdict) | {"reason": str(verdict.reason)})


urlpatterns = [
    path("products/<slug:product>/graders", GradersView.as_view(), name="graders"),
    path("products/<slug:product>/graders/<slug:slug>", GraderView.as_view(), name="grader"),
    path(
        "products/<slug:product>/graders/<slug:slug>/versions",
        GraderVersionsView.as_view(),
        name="grader-versions",
    ),
    path("products/<slug:product>/grader-trials", TrialView.as_view(), name="grader-trials"),
]
