"""Taking files in. This runs in the request, so it checks the limits and reads nothing."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents import limits
from documents.changing import lock
from documents.extraction.archive import measure_archive
from documents.extraction.extracted import UnreadableError
from documents.extraction.formats import holds_many
from documents.extraction.names import path_name
from documents.models import Document, Product, Upload
from documents.uploads import items
from documents.usage import check_room
from tenants.errors import TooLarge
from tenants.jobs import wake

_NAMES_IN_AUDIT = 20


@transaction.atomic
def accept_upload(actor: Actor, product: Product, files: Sequence[tuple[str, File]]) -> Upload:
    """Store the files, given with their names or paths, and list each as a pending document."""
    if not files:
        raise ValidationError(_("Choose at least one file."))
    try:
        files = [(path_name(name), file) for name, file in files]
    except UnreadableError as error:
        raise ValidationError(str(error.reason)) from error
    size = _checked_size(files)
    names = sorted({name for name, _file in files})
    check_room(product, [name for name in names if not holds_many(name)], size)

    upload = Upload.objects.create(product=product, created_by=actor.name)
    items.add_items(upload, ((name, items.waiting(b"".join(file.chunks()))) for name, file in files))
    lock(product)
    Document.with_deleted.bulk_create(
        [Document(product=product, name=name) for name in names],
        update_conflicts=True,
        unique_fields=["product", "name"],
        update_fields=["status", "error", "deleted"],
    )
    record(actor, "document.upload", product.slug, files=len(files), names=names[:_NAMES_IN_AUDIT])
    wake("documents.read", upload.pk)
    return upload


def check_upload_size(size: int) -> None:
    if size > limits.MAX_UPLOAD_BYTES:
        limit = limits.MAX_UPLOAD_BYTES // limits.MEGABYTE
        raise TooLarge(_("An upload may hold up to %(limit)s MB. Send it in parts.") % {"limit": limit})


def _checked_size(files: Sequence[tuple[str, File]]) -> int:
    """The size of the files once they are unpacked."""
    if len(files) > limits.MAX_FILES:
        text = _("An upload may hold up to %(limit)s files. Put more into a ZIP archive.")
        raise TooLarge(text % {"limit": limits.MAX_FILES})
    check_upload_size(sum(file.size for _name, file in files))
    plain_size = unpacked_files = unpacked_size = 0
    for name, file in files:
        if file.size > limits.MAX_FILE_BYTES:
            limit = limits.MAX_FILE_BYTES // limits.MEGABYTE
            raise TooLarge(_("%(name)s is larger than %(limit)s MB.") % {"name": name, "limit": limit})
        if name.lower().endswith(".zip"):
            count, size = measure_archive(file)
            unpacked_files, unpacked_size = unpacked_files + count, unpacked_size + size
        else:
            plain_size += file.size
    if unpacked_files > limits.MAX_ARCHIVE_FILES or unpacked_size > limits.MAX_UNPACKED_BYTES:
        raise TooLarge(
            _("The ZIP archives of an upload may unpack to %(files)s files and %(size)s MB at most.")
            % {"files": limits.MAX_ARCHIVE_FILES, "size": limits.MAX_UNPACKED_BYTES // limits.MEGABYTE}
        )
    return plain_size + unpacked_size
