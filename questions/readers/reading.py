"""Reading a question file from start to end."""

from collections.abc import Mapping

from questions.readers.entries import Reading, read_entries
from questions.readers.files import read_table, read_text
from questions.readers.qrels import add_judgments
from questions.readers.table import UnreadableFileError


def read_questions(
    data: bytes,
    language: str = "en",
    *,
    qrels: bytes | None = None,
    columns: Mapping[str, str] | None = None,
) -> Reading:
    """Bad input never raises: it ends up in the reading's errors.

    `language` decides the code page of a file that is not Unicode. `columns` assigns headers to
    fields.
    """
    try:
        reading = read_entries(read_table(data, language, columns or {}), columns or {})
        if qrels is not None and reading.entries:
            add_judgments(reading, read_text(qrels, language))
    except UnreadableFileError as error:
        return Reading(errors=[error.problem])
    return reading
