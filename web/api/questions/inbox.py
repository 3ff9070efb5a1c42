"""The inbox of real users' questions and complaints."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from questions import inbox
from questions.limits import MAX_TEXT_LENGTH
from questions.models import InboxItem
from web.api.base import ApiView
from web.api.questions import shapes


class InboxItemSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    question = serializers.CharField()
    answer = serializers.CharField(
        required=False,
        allow_blank=True,
        allow_null=True,
        max_length=MAX_TEXT_LENGTH,
        help_text="What the chatbot said.",
    )
    comment = serializers.CharField(
        required=False,
        allow_blank=True,
        allow_null=True,
        max_length=MAX_TEXT_LENGTH,
        help_text="The user's complaint.",
    )
    status = serializers.CharField(read_only=True, help_text="`open`, `converted` or `dismissed`.")
    question_id = serializers.CharField(source="test_question.key", read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)


class InboxFilterSerializer(serializers.Serializer):
    status = serializers.ChoiceField(InboxItem.Status.values, required=False)


class InboxChangeSerializer(serializers.Serializer):
    dismissed = serializers.BooleanField()


class InboxConversionSerializer(shapes.QuestionContentSerializer):
    question = serializers.CharField(required=False)


class Inbox(ApiView):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}

    @extend_schema(parameters=[InboxFilterSerializer], responses=InboxItemSerializer(many=True))
    def get(self, request: Request, product: str) -> Response:
        """Newest first."""
        items = self.product(product).inbox.filter(**self.valid_query(InboxFilterSerializer))
        return self.listed(InboxItemSerializer, items.select_related("test_question"))

    @extend_schema(request=InboxItemSerializer, responses={201: InboxItemSerializer})
    def post(self, request: Request, product: str) -> Response:
        owner = self.product(product)
        texts = {name: text or "" for name, text in self.valid(InboxItemSerializer).items()}
        return Response(InboxItemSerializer(inbox.post_to_inbox(self.actor, owner, **texts)).data, status=201)


class InboxEntry(ApiView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.EDITOR, "DELETE": Role.EDITOR}

    @extend_schema(responses=InboxItemSerializer)
    def get(self, request: Request, product: str, pk: int) -> Response:
        return Response(InboxItemSerializer(get_object_or_404(self.product(product).inbox, pk=pk)).data)

    @extend_schema(request=InboxChangeSerializer, responses=InboxItemSerializer)
    def patch(self, request: Request, product: str, pk: int) -> Response:
        item = get_object_or_404(self.product(product).inbox, pk=pk)
        change = self.valid(InboxChangeSerializer, echoed=InboxItemSerializer)
        inbox.set_dismissed(self.actor, item, change["dismissed"])
        return Response(InboxItemSerializer(item).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, product: str, pk: int) -> Response:
        inbox.delete_item(self.actor, get_object_or_404(self.product(product).inbox, pk=pk))
        return Response(status=204)


class InboxConversion(ApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=InboxConversionSerializer, responses={201: shapes.SavedQuestionSerializer})
    def post(self, request: Request, product: str, pk: int) -> Response:
        """Make a test question of the entry. The reply is 409 the second time."""
        item = get_object_or_404(self.product(product).inbox, pk=pk)
        saved = inbox.convert(self.actor, item, shapes.writable(request.data))
        return Response(shapes.saved_json(saved), status=201)
