"""The base of every API view."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response
from rest_framework.serializers import ChoiceField, Serializer

from accounts.actors import Actor, actor_of
from accounts.roles import Role
from documents.models import Product

MAX_CHOICES_NAMED = 30


class ApiView(GenericAPIView):
    """A view that answers just the methods in `roles`, each for that role and those above it."""

    roles: dict[str, Role] = {}

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.http_method_names = [method.lower() for method in cls.roles]

    @property
    def actor(self) -> Actor:
        return actor_of(self.request)

    def product(self, slug: str | None) -> Product:
        """The product with this slug. It may be left out while the tenant has only one."""
        found = list((Product.objects.filter(slug=slug) if slug else Product.objects.all())[:2])
        if len(found) > 1:
            raise ValidationError({"product": _("There are several products. Name one.")})
        if not found and slug:
            raise NotFound(_("There is no product %(slug)s.") % {"slug": slug})
        if not found:
            raise NotFound(_("There is no product yet."))
        return found[0]

    def page(self, rows: Any) -> list[Any]:
        """The rows that `limit` and `offset` ask for."""
        return list(self.paginate_queryset(rows) or ())

    def listed(self, serializer: type[Serializer], rows: Any) -> Response:
        return self.get_paginated_response(serializer(self.page(rows), many=True).data)

    def valid(
        self,
        serializer: type[Serializer],
        *,
        partial: bool = False,
        echoed: type[Serializer] = Serializer,
        strict: bool = True,
    ) -> Any:
        """The request's body, validated. A misspelt field is an error, not a silent default.

        The fields of `echoed` are passed over, so that a reply can be edited and sent back.
        `strict=False` is for a body whose other fields the use case checks, or may ignore.
        """
        checker = serializer(data=self.request.data, partial=partial)
        known = {*checker.fields, *echoed().fields}
        if strict and (unknown := [name for name in self.request.data if name not in known]):
            raise ValidationError({name[:100]: _("There is no such field.") for name in unknown[:10]})
        return _validated(checker)

    def valid_query(self, serializer: type[Serializer]) -> Any:
        """The request's query string, validated."""
        return _validated(serializer(data=self.request.query_params.dict()))


def secret_reply(data: dict[str, Any]) -> Response:
    """Something new whose secret is shown only this once."""
    return Response(data, status=201, headers={"Cache-Control": "no-store"})


def _validated(serializer: Serializer) -> Any:
    for field in serializer.fields.values():
        if isinstance(field, ChoiceField) and len(field.choices) <= MAX_CHOICES_NAMED:
            choices = ", ".join(str(choice) for choice in field.choices)
            hint = _("Choose one of: %(choices)s.") % {"choices": choices}
            field.error_messages = {**field.error_messages, "invalid_choice": hint}
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
