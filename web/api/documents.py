from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from documents.extraction.extracted import UnreadableError
from documents.extraction.names import document_name
from documents.limits import MAX_CORPUS_DOCUMENTS
from documents.listing import Shown, find_documents
from documents.models import Document, DocumentVersion, Product
from documents.switching import delete_documents, roll_back, set_active
from documents.texts import load_texts
from documents.uploads.accepting import accept_upload
from documents.uploads.progress import report_on
from pipelines.outside.changes import report_change
from web.api.base import ApiView
from web.api.fields import MessageField
from web.uploads import uploaded_files


class DocumentSerializer(serializers.Serializer):
    id = serializers.CharField(source="name")
    status = serializers.CharField(help_text="`pending`, `ready` or `failed`: how its newest upload went.")
    error = MessageField()
    active = serializers.BooleanField()
    deleted = serializers.BooleanField()
    version = serializers.IntegerField(source="current.number", allow_null=True, help_text="The one in use.")
    characters = serializers.IntegerField(source="current.characters", allow_null=True)
    pages = serializers.IntegerField(source="current.pages", allow_null=True)
    empty_pages = serializers.ListField(
        child=serializers.IntegerField(), source="current.empty_pages", default=list
    )
    changed_at = serializers.DateTimeField()


class DocumentVersionSerializer(serializers.ModelSerializer):
    class Meta:
        model = DocumentVersion
        fields = ["number", "characters", "pages", "empty_pages", "created_at", "created_by"]


class DocumentDetailSerializer(DocumentSerializer):
    text = serializers.SerializerMethodField()
    page_starts = serializers.ListField(
        child=serializers.IntegerField(), source="current.page_starts", default=list
    )
    versions = DocumentVersionSerializer(many=True)

    def get_text(self, document: Document) -> str | None:
        version = document.current
        return load_texts([version.text_hash]).get(version.text_hash) if version else None


class DocumentFilterSerializer(serializers.Serializer):
    search = serializers.CharField(required=False, allow_blank=True, max_length=200)
    status = serializers.ChoiceField(Shown.values, required=False, allow_blank=True)


class DocumentChangeSerializer(serializers.Serializer):
    active = serializers.BooleanField(required=False)
    version = serializers.IntegerField(required=False, min_value=1, help_text="Puts this version in use.")


@extend_schema_field(OpenApiTypes.BINARY)
class FileContentField(serializers.FileField):
    pass


class UploadFilesSerializer(serializers.Serializer):
    file = serializers.ListField(child=FileContentField())
    path = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="For each file, an id in place of its name."
    )


class UploadFailureSerializer(serializers.Serializer):
    document = serializers.CharField()
    error = serializers.CharField()


class UploadSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    finished = serializers.BooleanField()
    corpus_version = serializers.IntegerField(allow_null=True, help_text="Set if it changed the corpus.")
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    added = serializers.IntegerField()
    replaced = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    failed = serializers.IntegerField()
    failures = UploadFailureSerializer(many=True)


class ReportedChangeSerializer(serializers.Serializer):
    documents = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        allow_null=True,
        max_length=MAX_CORPUS_DOCUMENTS,
    )
    corpus_version = serializers.IntegerField(read_only=True)


def document_in(product: Product, name: str, *, deleted_too: bool = False) -> Document:
    manager = Document.with_deleted if deleted_too else Document.objects
    try:
        return manager.select_related("current", "product").get(product=product, name=document_name(name))
    except (Document.DoesNotExist, UnreadableError):
        raise NotFound(_("There is no document %(name)s.") % {"name": name}) from None


class Documents(ApiView):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="documents_list",
        parameters=[DocumentFilterSerializer],
        responses=DocumentSerializer(many=True),
    )
    def get(self, request: Request, product: str) -> Response:
        """The product's documents, by id."""
        documents = find_documents(self.product(product), **self.valid_query(DocumentFilterSerializer))
        return self.listed(DocumentSerializer, documents)

    @extend_schema(request=UploadFilesSerializer, responses={202: UploadSerializer})
    def post(self, request: Request, product: str) -> Response:
        """Upload files. They enter the corpus together, once each is ready or has failed."""
        found, files = self.product(product), uploaded_files(request)
        if not files:
            raise ValidationError(_("Send each file in a part named “file”. With curl: -F file=@prices.pdf"))
        upload = accept_upload(self.actor, found, files)
        return Response(UploadSerializer(report_on(upload)).data, status=202)


class OneDocument(ApiView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.EDITOR, "DELETE": Role.EDITOR}

    @extend_schema(responses=DocumentDetailSerializer)
    def get(self, request: Request, product: str, id: str) -> Response:
        """A document with its extracted text and its versions."""
        return Response(DocumentDetailSerializer(document_in(self.product(product), id)).data)

    @extend_schema(request=DocumentChangeSerializer, responses=DocumentSerializer)
    @transaction.atomic
    def patch(self, request: Request, product: str, id: str) -> Response:
        """Switch a document on or off, or put back a version, which also undoes a deletion."""
        change: dict[str, Any] = self.valid(DocumentChangeSerializer, echoed=DocumentDetailSerializer)
        document = document_in(self.product(product), id, deleted_too="version" in change)
        if "version" in change:
            roll_back(self.actor, document, change["version"])
        if "active" in change:
            set_active(self.actor, document, change["active"])
        return Response(DocumentSerializer(document).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, product: str, id: str) -> Response:
        """Take a document out of the corpus. Past runs keep its text until it is erased."""
        document = document_in(self.product(product), id)
        delete_documents(self.actor, document.product, [document.pk])
        return Response(status=204)


class OneUpload(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=UploadSerializer)
    def get(self, request: Request, product: str, id: int) -> Response:
        """An upload's progress, and what became of its files."""
        upload = get_object_or_404(self.product(product).uploads, pk=id)
        return Response(UploadSerializer(report_on(upload)).data)


class Changes(ApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=ReportedChangeSerializer, responses={202: ReportedChangeSerializer})
    def post(self, request: Request, product: str) -> Response:
        """Report that an outside system's documents changed. It counts as an upload."""
        changed = self.product(product)
        # A webhook may carry more than we read, and refusing it would leave the change unevaluated.
        reported = self.valid(ReportedChangeSerializer, strict=False).get("documents") or []
        names = report_change(self.actor, changed, reported)
        return Response({"documents": names, "corpus_version": changed.corpus_version}, status=202)


urlpatterns = [
    path("products/<slug:product>/documents", Documents.as_view(), name="documents"),
    path("products/<slug:product>/documents/<path:id>", OneDocument.as_view(), name="document"),
    path("products/<slug:product>/uploads/<int:id>", OneUpload.as_view(), name="upload"),
    path("products/<slug:product>/changes", Changes.as_view(), name="changes"),
]
