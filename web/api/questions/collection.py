"""Listing, creating, changing and deleting questions."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from documents.models import Product
from evaluation.runs.question_results import recent_ranks
from questions.duplicates import similar_questions
from questions.editing import BULK_ACTIONS, apply_to_all, change_question, create_question, delete_question
from questions.limits import MAX_QUESTION_LENGTH, MAX_QUESTIONS
from questions.models import Edit, Question
from questions.parsing import printable
from web.api.base import ApiView
from web.api.questions import shapes
from web.question_filters import filtered_questions


class QuestionFilterSerializer(serializers.Serializer):
    search = serializers.CharField(required=False, allow_blank=True)
    tag = serializers.CharField(required=False, allow_blank=True)
    active = serializers.BooleanField(required=False)
    answerable = serializers.BooleanField(required=False)
    draft = serializers.BooleanField(required=False)
    failing = serializers.BooleanField(required=False, help_text="Not in the newest live run's top 5.")
    evidence_missing = serializers.BooleanField(required=False, help_text="Not found in the documents.")
    without_evidence = serializers.BooleanField(required=False)
    chunk_text = serializers.BooleanField(required=False, help_text="A chunk id's text is on offer.")


class BulkActionSerializer(serializers.Serializer):
    ids = serializers.ListField(child=serializers.CharField(), max_length=MAX_QUESTIONS)
    action = serializers.ChoiceField(BULK_ACTIONS)
    tag = serializers.CharField(default="")


class BulkOutcomeSerializer(serializers.Serializer):
    changed = serializers.IntegerField()


class SimilarQuerySerializer(serializers.Serializer):
    question = serializers.CharField(max_length=MAX_QUESTION_LENGTH)


class EditSerializer(serializers.ModelSerializer):
    class Meta:
        model = Edit
        fields = ("revision", "origin", "author", "changes", "created_at")


def find_question(product: Product, key: str) -> Question:
    question = None if "\0" in key else product.questions.filter(key=key).first()
    if question is None:
        raise NotFound(_("There is no question with the id “%(id)s”.") % {"id": printable(key)})
    return question


def _with_ranks(product: Product, questions: Sequence[Question]) -> list[dict[str, Any]]:
    ranks = recent_ranks(product, questions)
    return [
        shapes.question_json(question)
        | {"ranks": [{"run_id": r.run_id, "scored": r.scored, "rank": r.rank} for r in ranks[question.key]]}
        for question in questions
    ]


class Questions(ApiView):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}

    @extend_schema(parameters=[QuestionFilterSerializer], responses=shapes.QuestionSerializer(many=True))
    def get(self, request: Request, product: str) -> Response:
        owner = self.product(product)
        page = self.page(filtered_questions(owner, self.valid_query(QuestionFilterSerializer)))
        return self.get_paginated_response(_with_ranks(owner, page))

    @extend_schema(request=shapes.QuestionContentSerializer, responses={201: shapes.SavedQuestionSerializer})
    def post(self, request: Request, product: str) -> Response:
        """A quote must occur in its document, if we hold that. A short one grows to its sentence."""
        saved = create_question(self.actor, self.product(product), shapes.writable(request.data))
        return Response(shapes.saved_json(saved), status=201)


class OneQuestion(ApiView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.EDITOR, "DELETE": Role.EDITOR}

    @extend_schema(responses=shapes.QuestionSerializer)
    def get(self, request: Request, product: str, key: str) -> Response:
        owner = self.product(product)
        return Response(_with_ranks(owner, [find_question(owner, key)])[0])

    @extend_schema(request=shapes.QuestionChangeSerializer, responses=shapes.SavedQuestionSerializer)
    def patch(self, request: Request, product: str, key: str) -> Response:
        """Switching a draft on approves it."""
        question = find_question(self.product(product), key)
        revision = self.valid(shapes.RevisionSerializer, strict=False).get("revision")
        saved = change_question(self.actor, question, shapes.writable(request.data), revision)
        return Response(shapes.saved_json(saved))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, product: str, key: str) -> Response:
        """Past runs keep the question's text and score."""
        delete_question(self.actor, find_question(self.product(product), key))
        return Response(status=204)


class QuestionHistory(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=EditSerializer(many=True))
    def get(self, request: Request, product: str, key: str) -> Response:
        """Newest first. `changes` gives each changed field's old and new value."""
        return self.listed(EditSerializer, find_question(self.product(product), key).edits.all())


class BulkAction(ApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=BulkActionSerializer, responses=BulkOutcomeSerializer)
    def post(self, request: Request, product: str) -> Response:
        owner, body = self.product(product), self.valid(BulkActionSerializer)
        chosen = owner.questions.filter(key__in=body["ids"])
        if unknown := set(body["ids"]).difference(chosen.values_list("key", flat=True)):
            message = _("There is no question with the id “%(id)s”.") % {"id": printable(min(unknown))}
            raise ValidationError({"ids": message})
        return Response({"changed": apply_to_all(self.actor, owner, chosen, body["action"], body["tag"])})


class SimilarQuestions(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(parameters=[SimilarQuerySerializer], responses=shapes.SimilarQuestionSerializer(many=True))
    def get(self, request: Request, product: str) -> Response:
        """Near-duplicates of a text, the closest first."""
        found = similar_questions(self.product(product), self.valid_query(SimilarQuerySerializer)["question"])
        return self.listed(shapes.SimilarQuestionSerializer, found)
