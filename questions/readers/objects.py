"""JSON and JSON Lines, including the nested layouts of SQuAD, LlamaIndex and Quepid."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from documents.quotes import SearchableText, sentence_around
from questions.limits import MAX_ROWS, MAX_TAG_LENGTH
from questions.parsing import printable
from questions.readers.formats import recognise
from questions.readers.table import BadCell, Problem, Table, UnreadableFileError, check_size
from questions.values import load_json

Record = dict[str, Any]
_NEXT_VALUE = re.compile(r"[^\s\ufeff\x1a]")


def read_json(text: str, assigned: Mapping[str, str]) -> Table:
    values = list(islice(_values(text), MAX_ROWS + 1))
    if len(values) == 1:
        values = list(enumerate(_records(values[0][1], assigned), 1))
    table = Table([], [])
    indexes: dict[str, int] = {}
    for number, record in values:
        if isinstance(record, dict):
            record = _squad(record, record, record) if _is_flat_squad(record) else record
            cells = {indexes.setdefault(key, len(indexes)): value for key, value in record.items()}
            table.rows.append((number, cells))
        else:
            table.errors.append(Problem(_("Expected an object with a question."), number))
        check_size(len(values), len(indexes))
    table.headers = list(indexes)
    return table


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line. One value is JSON, several are JSON Lines."""
    line, counted, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        try:
            value, end = load_json(text, counted)
        except ValidationError as error:
            raise UnreadableFileError(error.messages[0], line if end else None) from None
        yield line, value


def _records(content: Any, assigned: Mapping[str, str]) -> list[Any]:
    if not isinstance(content, dict):
        return content if isinstance(content, list) else [content]
    for path, flatten in _LAYOUTS.items():
        if found := [flatten(*chain) for chain in _walk(content, path.split("/"))]:
            return found
    columns = recognise(list(content), assigned)[1]
    asked = [content[k] for k, c in zip(content, columns, strict=True) if c and c.field == "question"]
    if asked and not isinstance(asked[0], list):
        return [content]
    lists = [value for value in content.values() if isinstance(value, list)]
    if asked and asked[0] and isinstance(asked[0][0], str):
        # A list per column, as Hugging Face datasets and older Ragas save it.
        if len(lists) == len(content) and len({len(values) for values in lists}) == 1:
            return [dict(zip(content, row, strict=True)) for row in zip(*lists, strict=True)]
        return [content]
    # A list under a name, such as LlamaIndex's `examples`.
    others = [content[key] for key, column in zip(content, columns, strict=True) if column is None]
    wrapped = asked or [
        each for each in others if isinstance(each, list) and each and isinstance(each[0], dict)
    ]
    return wrapped[0] if len(wrapped) == 1 else [content]


def _walk(parent: Record, path: list[str]) -> Iterator[tuple[Record, ...]]:
    """Each object at the end of the path, after its ancestors. The last step is a key it needs."""
    if len(path) == 1:
        if not path[0] or path[0] in parent:
            yield ()
        return
    children = parent.get(path[0])
    for child in children if isinstance(children, list) else ():
        if isinstance(child, dict):
            yield from ((child, *rest) for rest in _walk(child, path[1:]))


def _is_flat_squad(record: Record) -> bool:
    """SQuAD as Hugging Face serves it: a line for each question, with its paragraph."""
    return "context" in record and isinstance(record.get("answers"), dict)


def _squad(article: Record, paragraph: Record, asked: Record) -> Record:
    record: Record = {name: asked[name] for name in ("id", "question") if name in asked}
    if isinstance(title := article.get("title"), str):
        record["tags"] = [title[:MAX_TAG_LENGTH]]
    return record | _squad_answer(paragraph.get("context"), asked)


def _squad_answer(context: object, asked: Record) -> Record:
    """The sentence that holds the answer becomes the quote. SQuAD names no document."""
    answers = asked.get("answers")
    if isinstance(answers, dict) and isinstance(answers.get("text"), list):
        if not answers["text"]:
            return {"answerable": False, "evidence": []}
        answers = {name: items[0] for name, items in answers.items() if isinstance(items, list) and items}
    if asked.get("is_impossible") is True or not answers:
        return {"answerable": asked.get("is_impossible") is not True, "evidence": []}
    answer = answers[0] if isinstance(answers, list) else answers
    text = answer.get("text") if isinstance(answer, dict) else answer
    hint = answer.get("answer_start") if isinstance(answer, dict) else None
    span = _span(context, str(text).strip(), hint) if isinstance(context, str) and text else None
    if span is None:
        message = _("The answer “%(answer)s” does not occur in its paragraph.")
        return {"answers": BadCell(message % {"answer": printable(text)})}
    start, end = sentence_around(str(context), span)
    return {"answers": text, "answerable": True, "evidence": [{"quote": str(context)[start:end]}]}


def _span(context: str, answer: str, hint: object) -> tuple[int, int] | None:
    """The copy of the answer nearest to the given offset, which may be a string, or wrong."""
    digits = re.match(r"\s*[0-9]{1,9}", str(hint))
    offset = int(digits[0]) if digits else 0
    if answer and context.startswith(answer, offset):
        return offset, offset + len(answer)
    spans = SearchableText(context).whole_word_spans(answer)
    return min(spans, key=lambda span: abs(span[0] - offset), default=None)


def _quepid(query: Record) -> Record:
    ratings = query["ratings"] if isinstance(query["ratings"], dict) else {}
    return {
        "question": query.get("query_text", query.get("query")),
        "evidence": [{"document": n, "grade": g} for n, g in ratings.items() if g is not None],
    }


_LAYOUTS: dict[str, Callable[..., Record]] = {
    "data/paragraphs/qas/": _squad,
    "queries/ratings": _quepid,
}
