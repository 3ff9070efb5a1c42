"""The settings of a pipeline of kind `http`: their defaults, their limits and their presets."""

import json
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from pipelines.config import choice_problem, number_problem
from pipelines.outside.expressions import check_expression
from pipelines.passages import TOP_K
from tenants.outbound import validate_url

QUESTION, COUNT = "{{question}}", "{{top_k}}"
MAX_TEMPLATE_CHARACTERS = 20_000
MAX_NAMES = 20_000
LONGEST_WAIT = 25
RANGES = {"top_k": (1, 100), "concurrency": (1, 16), "timeout": (1, 120), "retries": (0, 3)}
EXPRESSIONS = ("passages", "text", "document", "chunk_id", "score", "page", "answer", "tool_calls")

PRESETS: dict[str, dict[str, Any]] = {
    "plain": {},
    # For a `run_api(self, question, top_k)` that returns `{"documents": …, "answer": …}`. A Haystack
    # document's metadata is nested or flat, depending on how the wrapper returns it.
    "hayhooks": {
        "passages": "result.documents",
        "text": "content",
        "document": "meta.file_path || file_path",
        "chunk_id": "id",
        "page": "meta.page_number || page_number",
        "answer": "result.answer",
        "tool_calls": "result.tool_calls",
        "strip_folders": True,
    },
}


@dataclass(frozen=True)
class HttpConfig:
    url: str = ""
    request: Any = field(default_factory=lambda: {"question": QUESTION, "top_k": COUNT})
    answer_url: str = ""
    answer_request: Any = None
    """The last two replace `url` and `request` when answers are wanted."""
    passages: str = "passages"
    text: str = "text"
    document: str = "document"
    chunk_id: str = "chunk_id"
    score: str = "score"
    page: str = "page"
    answer: str = "answer"
    tool_calls: str = "tool_calls"
    document_names: dict[str, str] = field(default_factory=dict)
    strip_folders: bool = False
    top_k: int = TOP_K
    concurrency: int = 4
    timeout: int = 30
    retries: int = 2

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def for_a_page(self) -> "HttpConfig":
        """One short attempt, because a thread of the web server waits for it."""
        return replace(self, timeout=min(self.timeout, LONGEST_WAIT), retries=0)

    def call_for(self, question: str, *, answers: bool) -> tuple[str, Any]:
        """The URL, and the body to post there."""
        template = (answers and self.answer_request) or self.request
        return (answers and self.answer_url) or self.url, self._filled(template, question)

    def our_name(self, theirs: str) -> str:
        name = unicodedata.normalize("NFC", theirs.strip())
        if self.strip_folders and name not in self.document_names:
            name = name.replace("\\", "/").rpartition("/")[2]
        return self.document_names.get(name, name)

    def _filled(self, template: Any, question: str) -> Any:
        """Fills in values, never JSON text, so that no question can change the request's shape."""
        match template:
            case dict():
                return {key: self._filled(value, question) for key, value in template.items()}
            case list():
                return [self._filled(value, question) for value in template]
            case str() if template == COUNT:
                return self.top_k
            case str():
                return template.replace(COUNT, str(self.top_k)).replace(QUESTION, question)
        return template


def parse_http_config(data: Mapping[str, Any]) -> HttpConfig:
    """Check settings from a user. `preset` names the defaults. Errors are keyed by field."""
    values = dict(data)
    preset = values.pop("preset", "plain")
    if problem := choice_problem(preset, PRESETS):
        raise ValidationError({"preset": problem})
    if unknown := [name for name in values if name not in HttpConfig.__annotations__]:
        raise ValidationError(_("This pipeline has no setting named %(name)s.") % {"name": unknown[0][:100]})
    values = HttpConfig().as_json() | PRESETS[preset] | values
    errors = {}
    for name, value in values.items():
        try:
            values[name] = _checked(name, value)
        except ValidationError as error:
            errors[name] = error
    if errors:
        raise ValidationError(errors)
    config = HttpConfig(**values)
    if config.answer_url and urlsplit(config.answer_url)[:2] != urlsplit(config.url)[:2]:
        raise ValidationError({"answer_url": _("Both addresses must be on the same server.")})
    return config


def _checked(name: str, value: Any) -> Any:
    if name in RANGES:
        if problem := number_problem(value, *RANGES[name]):
            raise ValidationError(problem)
    elif name == "strip_folders":
        _require(isinstance(value, bool), _("Enter true or false."))
    elif name == "document_names":
        return _checked_names(value)
    elif name == "request" or (name == "answer_request" and value is not None):
        template = json.dumps(value)
        _require(isinstance(value, dict), _("This must be a JSON object."))
        _require(
            QUESTION in template,
            _("Put %(placeholder)s where the question goes.") % {"placeholder": QUESTION},
        )
        _require(len(template) <= MAX_TEMPLATE_CHARACTERS, _("This is too long."))
    elif name != "answer_request":
        check: Callable[[str], None] = check_expression if name in EXPRESSIONS else validate_url
        value = "" if value is None else value
        _require(isinstance(value, str), _("Expected text."))
        _require(bool(value) or name not in ("url", "passages"), _("This field is required."))
        if value:
            check(value)
    return value


def _checked_names(names: Any) -> dict[str, str]:
    _require(
        isinstance(names, dict) and all(isinstance(ours, str) and ours for ours in names.values()),
        _("Give one of your document names for each name that the chatbot uses."),
    )
    _require(len(names) <= MAX_NAMES, _("This is too long."))
    return {unicodedata.normalize("NFC", theirs): ours for theirs, ours in names.items()}


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValidationError(problem)
