"""The product that a user is working on. It follows them from page to page."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from documents.models import Product


class NoProduct(Exception):
    """The tenant has no product yet. Pages answer by leading to the first steps."""


def current_product(request: HttpRequest) -> Product:
    """The product named in the request, else the one last used, else the first."""
    if slug := request.POST.get("product") or request.GET.get("product"):
        return remember_product(request, get_object_or_404(Product, slug=slug.replace("\0", " ")))
    product = Product.objects.filter(pk=request.session.get("product", 0)).first() or Product.objects.first()
    if product is None:
        raise NoProduct
    return product


def remember_product(request: HttpRequest, product: Product) -> Product:
    if request.session.get("product") != product.pk:
        request.session["product"] = product.pk
    return product
