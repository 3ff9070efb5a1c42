"""Products, their documents, and the history from which any past corpus can be rebuilt."""

from typing import ClassVar

from django.contrib.postgres.fields import ArrayField
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from documents.languages import LANGUAGES
from documents.limits import MAX_NAME_LENGTH

lower_case = RegexValidator(r"\A[^A-Z]*\Z", _("Use lower-case letters."))


class Product(models.Model):
    """One chatbot, or one body of documents, with its own questions and pipelines."""

    slug = models.SlugField(
        _("short name"),
        unique=True,
        help_text=_("Used in addresses and in the API. It cannot be changed later."),
        validators=[lower_case],
    )
    name = models.CharField(_("name"), max_length=200)
    language = models.CharField(
        _("language of the documents"),
        max_length=8,
        choices=[(code, language.name) for code, language in LANGUAGES.items()],
        default="de",
    )
    corpus_version = models.PositiveIntegerField(_("corpus version"), default=0, editable=False)
    changed_at = models.DateTimeField(_("last change"), null=True, blank=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        ordering = ("name", "slug")
        verbose_name = _("product")
        verbose_name_plural = _("products")

    def __str__(self) -> str:
        return self.name


class Text(models.Model):
    """A document, passage or answer, stored once per tenant. Erasure blanks the content."""

    hash = models.CharField(primary_key=True, max_length=64, db_collation="C")
    content = models.TextField(blank=True)
    # Keeps retention away from a text that an unfinished transaction is about to refer to.
    stored_on = models.DateField(default=timezone.localdate)

    def __str__(self) -> str:
        return self.hash


class Status(models.TextChoices):
    PENDING = "pending", _("Being read")
    READY = "ready", _("Ready")
    FAILED = "failed", _("Failed")


class PresentDocuments(models.Manager["Document"]):
    def get_queryset(self) -> models.QuerySet["Document"]:
        return super().get_queryset().filter(deleted=False)


class Document(models.Model):
    """A name in a product. `status` and `error` tell how its newest upload went.

    It is searched while it is active and has a `current` version. A deleted document has none, but
    keeps its earlier ones, because past runs refer to them, until it is erased.
    """

    product = models.ForeignKey(Product, models.CASCADE, related_name="documents", db_index=False)
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    active = models.BooleanField(_("switched on"), default=True)
    deleted = models.BooleanField(default=False)
    status = models.CharField(_("status"), max_length=8, choices=Status, default=Status.PENDING)
    error = models.JSONField(null=True, blank=True)
    current = models.ForeignKey("DocumentVersion", models.DO_NOTHING, null=True, blank=True, related_name="+")
    version_count = models.PositiveIntegerField(default=0)
    changed_at = models.DateTimeField(_("last change"), default=timezone.now)

    objects: ClassVar[PresentDocuments] = PresentDocuments()
    with_deleted: ClassVar[models.Manager["Document"]] = models.Manager()

    class Meta:
        verbose_name = _("document")
        verbose_name_plural = _("documents")
        constraints = (models.UniqueConstraint(fields=("product", "name"), name="document_name_per_product"),)

    def __str__(self) -> str:
        return self.name


class Content(models.Model):
    """What reading a file gave."""

    text_hash = models.CharField(max_length=64, blank=True, db_collation="C")
    page_starts = ArrayField(models.IntegerField(), default=list, blank=True)
    empty_pages = ArrayField(models.IntegerField(), default=list, blank=True)
    characters = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def pages(self) -> int | None:
        return len(self.page_starts) or None


class DocumentVersion(Content):
    """A text that a document has had. Failed uploads leave no version."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.CharField(max_length=254, blank=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("document", "number"), name="version_per_document"),)

    def __str__(self) -> str:
        return f"{self.document_id} v{self.number}"


class CorpusEntry(models.Model):
    """A text that was searched under a name in the corpus versions `since` <= v < `until`."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH, db_collation="C")
    text_hash = models.CharField(max_length=64, db_collation="C")
    page_starts = ArrayField(models.IntegerField(), default=list)
    since = models.PositiveIntegerField()
    until = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=("product", "name"), condition=Q(until=None), name="one_open_corpus_entry"
            ),
        )
        indexes = (
            models.Index(fields=("product", "since"), name="corpus_entry_since"),
            models.Index(
                fields=("product", "until"),
                condition=Q(until__isnull=False),
                name="corpus_entry_until",
            ),
        )

    def __str__(self) -> str:
        return self.name


class ReportedChange(models.Model):
    """An outside system's word that its documents changed. We hold none of their text."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="+")
    corpus_version = models.PositiveIntegerField()
    documents = ArrayField(models.TextField(), default=list)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.product_id} v{self.corpus_version}"


class Upload(models.Model):
    """Files that were sent together and enter the corpus together."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="uploads")
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.CharField(max_length=254, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    corpus_version = models.PositiveIntegerField(null=True, blank=True)
    """The version that it brought about, if it changed anything."""

    class Meta:
        indexes = (models.Index(fields=("product",), condition=Q(finished_at=None), name="upload_pending"),)

    def __str__(self) -> str:
        return f"upload {self.pk}"


class UploadItem(Content):
    """A file of an upload, or something that came out of one, and what became of it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        BATCH = "batch"  # Waiting too: a slice of a corpus file's documents.
        UNPACKED = "unpacked"
        READ = "read"
        FAILED = "failed"
        ADDED = "added"
        REPLACED = "replaced"
        UNCHANGED = "unchanged"

    UNREAD = (State.WAITING, State.BATCH)

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="items", db_index=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    data = models.BinaryField(null=True)
    """The file itself, kept only until it has been read."""
    error = models.JSONField(null=True, blank=True)

    class Meta:
        indexes = (models.Index(fields=("upload", "state", "id"), name="upload_item_state"),)

    def __str__(self) -> str:
        return self.name
