"""ZIP archives. Nothing is written to disk, so no path in one can do harm."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from documents import limits
from documents.extraction.extracted import UnreadableError
from documents.extraction.formats import Format, format_of
from documents.extraction.names import is_litter, path_name
from documents.languages import LANGUAGES

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_BROKEN = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


def measure_archive(file: IO[bytes]) -> tuple[int, int]:
    """How many files and bytes it unpacks to, from its directory alone; zeros if it has none."""
    with suppress(*_BROKEN), ZipFile(file) as archive:
        members = _members(archive)
        return len(members), sum(member.file_size for member in members)
    return 0, 0


def read_archive(data: bytes, language: str) -> Iterator[tuple[str, bytes | UnreadableError]]:
    """Each file's path with its content, or with the reason why that cannot be had.

    The caller has checked `measure_archive` against the limits. No file unpacks to more than the
    size that the directory states.
    """
    try:
        archive = ZipFile(BytesIO(data))
    except _BROKEN as error:
        raise UnreadableError("damaged") from error
    if not (members := _members(archive)):
        raise UnreadableError("empty_archive")
    for member in members:
        name = path_name(_spelled(member, language))
        try:
            yield name, _content(archive, member, name)
        except UnreadableError as error:
            yield name, error


def _members(archive: ZipFile) -> list[ZipInfo]:
    paths = ((member, member.filename.replace("\\", "/")) for member in archive.infolist())
    return [
        member for member, path in paths if not path.endswith("/") and not is_litter(path.replace("../", ""))
    ]


def _spelled(member: ZipInfo, language: str) -> str:
    """Without the UTF-8 flag, macOS still means UTF-8, and Windows the language's DOS code page."""
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    name = member.orig_filename.encode("cp437")
    with suppress(UnicodeDecodeError):
        return name.decode()
    return name.decode(LANGUAGES[language].dos_code_page, errors="replace")


def _content(archive: ZipFile, member: ZipInfo, name: str) -> bytes:
    if format_of(name) is Format.ARCHIVE:
        raise UnreadableError("nested_archive")
    if member.flag_bits & _ENCRYPTED:
        raise UnreadableError("encrypted")
    if member.file_size > limits.MAX_FILE_BYTES:
        raise UnreadableError("too_large", {"limit": limits.MAX_FILE_BYTES // limits.MEGABYTE})
    # zipfile bounds the memory that unpacking takes for these two methods only.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise UnreadableError("compression")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _BROKEN as error:
        raise UnreadableError("damaged") from error
