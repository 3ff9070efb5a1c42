"""Reading an upload's files in a worker, a few seconds at a time."""

import json
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet

from documents.extraction.archive import read_archive
from documents.extraction.beir import read_corpus
from documents.extraction.extracted import UnreadableError, from_text
from documents.extraction.formats import Format, format_of, holds_many
from documents.extraction.reader import Reader
from documents.limits import MEGABYTE
from documents.models import Upload, UploadItem
from documents.texts import store_texts
from documents.uploads import items
from documents.uploads.publishing import publish
from documents.usage import check_room
from tenants.errors import TooLarge
from tenants.jobs import wake

SLICE_SECONDS = 2.0
BATCH_DOCUMENTS = 2_000
BATCH_CHARACTERS = 4 * MEGABYTE

Entry = TypeVar("Entry")
State = UploadItem.State
Items = Iterable[tuple[str, items.Fields]]


def read_upload(upload_id: int) -> None:
    """Read the next files, and publish the upload after its last one."""
    upload = Upload.objects.filter(pk=upload_id, finished_at=None).select_related("product").first()
    if upload is None:
        return
    deadline = time.monotonic() + SLICE_SECONDS
    with Reader(upload.product.language) as reader:
        while item := _next_item(upload_id):
            try:
                _read_item(upload, item, reader)
            except UnreadableError as error:
                _if_unread(item).update(**items.failed(error))
            if time.monotonic() > deadline:
                wake("documents.read", upload_id)
                return
    publish(upload)


@transaction.atomic
def give_up_reading(upload_id: int) -> None:
    """Files are read in order, so the first unread one is what keeps killing the worker."""
    if item := _next_item(upload_id):
        _if_unread(item).update(**items.failed(UnreadableError("crashed")))
    else:
        read = UploadItem.objects.filter(upload=upload_id, state=State.READ)
        read.update(**items.failed(UnreadableError("not_saved")))
    wake("documents.read", upload_id)


def _next_item(upload_id: int) -> UploadItem | None:
    unread = UploadItem.objects.filter(upload=upload_id, state__in=UploadItem.UNREAD)
    return unread.only("name", "state").order_by("state", "id").first()


def _if_unread(item: UploadItem) -> QuerySet[UploadItem]:
    """Nothing, if the document was deleted meanwhile or a repeated job came first."""
    return UploadItem.objects.filter(pk=item.pk, state=item.state)


def _read_item(upload: Upload, item: UploadItem, reader: Reader) -> None:
    data = items.data_of(item)
    if item.state == State.BATCH:
        _read_batch(upload, item, data)
    elif holds_many(item.name):
        _unpack(upload, item, data)
    else:
        extracted = reader.read(item.name, data)
        with transaction.atomic():
            if _if_unread(item).update(**items.read(extracted)):
                store_texts([extracted.text])


@transaction.atomic
def _read_batch(upload: Upload, item: UploadItem, data: bytes) -> None:
    if not _if_unread(item).delete()[0]:
        return
    texts, results = [], []
    for name, text in json.loads(data):
        try:
            extracted = from_text(text)
        except UnreadableError as error:
            results.append((name, items.failed(error)))
        else:
            texts.append(extracted.text)
            results.append((name, items.read(extracted)))
    store_texts(texts)
    items.add_items(upload, results)


@transaction.atomic
def _unpack(upload: Upload, item: UploadItem, data: bytes) -> None:
    if not _if_unread(item).update(state=State.UNPACKED, data=None):
        return
    product, names = upload.product, set[str]()

    def noting(entries: Iterable[tuple[str, Entry]]) -> Iterator[tuple[str, Entry]]:
        for name, entry in entries:
            names.add(name)
            yield name, entry

    if format_of(item.name) is Format.ARCHIVE:
        items.add_items(upload, _members(noting(read_archive(data, product.language))))
    else:
        items.add_items(upload, _batches(item.name, noting(read_corpus(data, product.language))))
    try:
        check_room(product, names, 0, in_place_of=item.name)
    except TooLarge as error:
        raise UnreadableError("quota") from error


def _members(members: Iterable[tuple[str, bytes | UnreadableError]]) -> Items:
    for name, content in members:
        yield name, items.failed(content) if isinstance(content, UnreadableError) else items.waiting(content)


def _batches(name: str, documents: Iterable[tuple[str, str]]) -> Items:
    batch: list[tuple[str, str]] = []
    characters = 0
    for document in documents:
        if len(batch) >= BATCH_DOCUMENTS or characters >= BATCH_CHARACTERS:
            yield name, items.batch(batch)
            batch, characters = [], 0
        batch.append(document)
        characters += len(document[1])
    yield name, items.batch(batch)
