"""Listing, creating, changing and deleting products."""

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.text import slugify
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from accounts.actors import actor_of
from accounts.roles import Role
from documents.models import Product
from documents.products import update_product
from evaluation.retention.products import delete_product
from pipelines.products import create_product
from web.admin.pages import errors_on, go_back, page, paginate, render_page
from web.admin.scope import remember_product
from web.menu import MenuItem, Section

_PLAIN_LETTERS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ı": "i"})


class ProductForm(forms.Form):
    name = Product._meta.get_field("name").formfield(
        label=gettext_lazy("Name"), help_text=gettext_lazy("For example the name of your chatbot.")
    )
    language = Product._meta.get_field("language").formfield(label=gettext_lazy("Language of the documents"))


class NewProductForm(ProductForm):
    slug = forms.SlugField(
        label=gettext_lazy("Short name"),
        required=False,
        max_length=50,
        help_text=gettext_lazy("Optional. It names the product in the API and cannot be changed later."),
    )


class DeletionForm(forms.Form):
    confirmation = forms.CharField(label=gettext_lazy("Type the product's short name to confirm"))


@page(Role.VIEWER)
def products(request: HttpRequest) -> HttpResponse:
    counted = Product.objects.annotate(document_count=Count("documents", filter=Q(documents__deleted=False)))
    listed = paginate(request, counted.order_by("name", "slug"))
    return render_page(request, "products/list.html", _("Products"), page=listed)


@page(Role.EDITOR, post=Role.EDITOR)
def add_product(request: HttpRequest) -> HttpResponse:
    form = NewProductForm(request.POST or None, initial={"language": get_language()})
    if form.is_valid():
        name, language, slug = (form.cleaned_data[field] for field in ("name", "language", "slug"))
        with errors_on(form):
            product = create_product(actor_of(request), slug.lower() or _free_slug(name), name, language)
            remember_product(request, product)
            messages.success(request, _("%(name)s was created.") % {"name": name})
            return go_back(request) if request.POST.get("next") else redirect("documents")
    return render_page(
        request,
        "parts/form_page.html",
        _("New product"),
        form=form,
        intro=_("A product is one chatbot, with its own documents, questions and figures."),
        submit=_("Create product"),
        cancel_url=reverse("products"),
    )


def _free_slug(name: str) -> str:
    stem = slugify(name.lower().translate(_PLAIN_LETTERS))[:40].strip("-") or "product"
    taken = set(Product.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(slug for slug in (stem, *(f"{stem}-{n + 2}" for n in range(len(taken)))) if slug not in taken)


@page(Role.EDITOR, post=Role.EDITOR)
def change_product(request: HttpRequest, pk: int) -> HttpResponse:
    product = get_object_or_404(Product, pk=pk)
    form = ProductForm(request.POST or None, initial={"name": product.name, "language": product.language})
    if form.is_valid():
        with errors_on(form):
            update_product(actor_of(request), product, **form.cleaned_data)
            messages.success(request, _("%(name)s was saved.") % {"name": product.name})
            return redirect("products")
    return render_page(
        request, "parts/form_page.html", product.name, form=form, cancel_url=reverse("products")
    )


@page(Role.ADMIN, post=Role.ADMIN)
def confirm_deletion(request: HttpRequest, pk: int) -> HttpResponse:
    product, form = get_object_or_404(Product, pk=pk), DeletionForm(request.POST or None)
    names = {"name": product.name, "slug": product.slug}
    if form.is_valid() and form.cleaned_data["confirmation"] != product.slug:
        form.add_error("confirmation", _("The short name is %(slug)s.") % names)
    if form.is_valid():
        with errors_on(form):
            delete_product(actor_of(request), product)
            messages.success(request, _("%(name)s was deleted.") % names)
            return redirect("products")
    return render_page(
        request,
        "parts/form_page.html",
        _("Delete %(name)s?") % names,
        form=form,
        intro=_("This deletes the product %(slug)s for good, with its documents, questions and runs.")
        % names,
        submit=_("Delete for good"),
        danger=True,
        cancel_url=reverse("products"),
    )


urlpatterns = [
    path("products/", products, name="products"),
    path("products/new/", add_product, name="product-add"),
    path("products/<int:pk>/", change_product, name="product"),
    path("products/<int:pk>/delete/", confirm_deletion, name="product-delete"),
]
menu = [MenuItem(Section.MANAGE, 10, gettext_lazy("Products"), "inventory_2", "products")]
