from typing import Any

from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from documents.models import Product
from documents.products import update_product
from evaluation.retention.products import delete_product
from pipelines.products import create_product
from web.api.base import ApiView


class ProductSerializer(serializers.ModelSerializer):
    class Meta:
        model = Product
        fields = ["slug", "name", "language", "corpus_version", "changed_at", "created_at"]
        # Creation checks the slug itself, where two requests cannot race for it.
        extra_kwargs: dict[str, Any] = {"slug": {"validators": []}}


class Products(ApiView):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}

    @extend_schema(operation_id="products_list", responses=ProductSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The tenant's products."""
        return self.listed(ProductSerializer, Product.objects.all())

    @extend_schema(request=ProductSerializer, responses={201: ProductSerializer})
    def post(self, request: Request) -> Response:
        """Create a product. It comes with a live pipeline named `default`."""
        new = Product(**self.valid(ProductSerializer))
        product = create_product(self.actor, new.slug, new.name, new.language)
        return Response(ProductSerializer(product).data, status=201)


class OneProduct(ApiView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.EDITOR, "DELETE": Role.ADMIN}

    @extend_schema(responses=ProductSerializer)
    def get(self, request: Request, product: str) -> Response:
        """A product."""
        return Response(ProductSerializer(self.product(product)).data)

    @extend_schema(request=ProductSerializer, responses=ProductSerializer)
    def patch(self, request: Request, product: str) -> Response:
        """Change a product's name or language."""
        changed, change = self.product(product), self.valid(ProductSerializer, partial=True)
        if change.pop("slug", product) != product:
            raise serializers.ValidationError({"slug": _("The short name cannot be changed.")})
        update_product(self.actor, changed, **change)
        return Response(ProductSerializer(changed).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, product: str) -> Response:
        """Delete a product for good, with its documents, questions and runs."""
        delete_product(self.actor, self.product(product))
        return Response(status=204)


urlpatterns = [
    path("products", Products.as_view(), name="products"),
    path("products/<slug:product>", OneProduct.as_view(), name="product"),
]
