"""Import, export and the template."""

from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from questions.exporting import export, template
from questions.importing import import_questions, receive
from questions.limits import MAX_REPORTED
from questions.listing import exportable
from questions.planning import Plan
from questions.readers.table import Problem
from questions.values import as_object
from web.api.base import ApiView
from web.api.questions.collection import QuestionFilterSerializer
from web.api.questions.shapes import QuestionContentSerializer
from web.question_files import question_file
from web.question_filters import filtered_questions


class DryRunSerializer(serializers.Serializer):
    dry_run = serializers.BooleanField(default=False)


class QuestionImportSerializer(DryRunSerializer):
    file = serializers.FileField(help_text="CSV, XLSX, XLS, ODS, JSON or JSON Lines.")
    qrels = serializers.FileField(required=False, help_text="Judgments, in BEIR's or TREC's layout.")
    columns = serializers.CharField(
        default="", allow_blank=True, help_text='A JSON object of headers and fields; "" leaves a column out.'
    )

    def validate_columns(self, value: str) -> dict[str, str]:
        return {header: str(name or "") for header, name in (as_object(value) or {}).items()}


class ImportProblemSerializer(serializers.Serializer):
    row = serializers.IntegerField(allow_null=True)
    column = serializers.CharField(allow_null=True)
    message = serializers.CharField()


class ImportRowSerializer(serializers.Serializer):
    row = serializers.IntegerField()
    id = serializers.CharField()
    action = serializers.CharField(help_text="`created`, `updated` or `unchanged`.")
    changes = serializers.DictField(help_text="Each changed field's old and new value.")


class ImportOutcomeSerializer(serializers.Serializer):
    created = serializers.IntegerField()
    updated = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    warnings = ImportProblemSerializer(many=True)
    warning_count = serializers.IntegerField()
    columns = serializers.DictField(help_text="The field that each header was read as, or null.")
    ids = serializers.ListField(child=serializers.CharField())
    rows = ImportRowSerializer(many=True, required=False, help_text="In a dry run.")
    questions = QuestionContentSerializer(many=True, required=False, help_text="In a dry run.")


class ImportRefusalSerializer(serializers.Serializer):
    detail = serializers.CharField()
    errors = ImportProblemSerializer(many=True, required=False)  # type: ignore[assignment]
    error_count = serializers.IntegerField(required=False)
    columns = serializers.DictField(required=False)


class QuestionImport(ApiView):
    roles = {"POST": Role.EDITOR}
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=QuestionImportSerializer,
        responses={200: ImportOutcomeSerializer, 400: ImportRefusalSerializer},
    )
    def post(self, request: Request, product: str) -> Response:
        """All or nothing. Rows without an id match by their text, and absent columns keep their values."""
        owner, body = self.product(product), self.valid(QuestionImportSerializer)
        # Overlooked in the address, it would overwrite questions that were only to be previewed.
        dry_run = body["dry_run"] or self.valid_query(DryRunSerializer)["dry_run"]
        upload = receive(owner, body["file"], body.get("qrels"))
        plan = import_questions(self.actor, upload, columns=body["columns"] or {}, dry_run=dry_run)
        reading = plan.reading
        pairs = zip(reading.headers, reading.columns, strict=True)
        columns = {header: (column and column.field) or None for header, column in pairs}
        if reading.errors:
            return Response(_refusal(reading.errors) | {"columns": columns}, status=400)
        return Response(_outcome(plan, dry_run) | {"columns": columns})


def _outcome(plan: Plan, dry_run: bool) -> dict[str, Any]:
    outcome: dict[str, Any] = plan.counts()
    outcome["warnings"] = [asdict(problem) for problem in plan.reading.warnings[:MAX_REPORTED]]
    outcome["warning_count"] = len(plan.reading.warnings)
    outcome["ids"] = [step.revision.spec.key for step in plan.steps]
    if dry_run:
        outcome["questions"] = [step.revision.spec.to_json() for step in plan.steps]
        outcome["rows"] = [
            {"row": step.row, "id": step.revision.spec.key, "action": step.action, "changes": step.changes}
            for step in plan.steps
        ]
    return outcome


def _refusal(errors: list[Problem]) -> dict[str, Any]:
    first = errors[0]
    cause = _("Row %(row)d: %(message)s") % asdict(first) if first.row else first.message
    summary = ngettext(
        "Nothing was saved, because of %(count)d error.",
        "Nothing was saved, because of %(count)d errors.",
        len(errors),
    )
    return {
        "detail": f"{summary % {'count': len(errors)}} {cause}",
        "errors": [asdict(problem) for problem in errors[:MAX_REPORTED]],
        "error_count": len(errors),
    }


class QuestionExport(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(parameters=[QuestionFilterSerializer], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, product: str, kind: str) -> HttpResponse:
        """The questions, without drafts. Importing the file changes nothing."""
        questions = filtered_questions(self.product(product), self.valid_query(QuestionFilterSerializer))
        return question_file(export(exportable(questions), kind), f"{product}-questions", kind)


class QuestionTemplate(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, kind: str) -> HttpResponse:
        """An empty table to fill in, headed in the language of `Accept-Language`."""
        return question_file(template(kind, get_language()), "questions", kind)
