"""Which questions a run asks: the stored ones, or else the product's entries in the fallback file."""

import json
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from documents.models import Product
from questions.anchoring import can_change
from questions.checking import checked_version, recheck
from questions.models import Question, QuestionVersion
from questions.parsing import spec_from_json
from questions.spec import QuestionSpec
from questions.versions import freeze, store_versions
from tenants.context import current_tenant


def questions_for_run(product: Product) -> tuple[str, list[QuestionVersion]]:
    """The source, "database" or "file", and its active questions. The list may be empty."""
    # Read first: if the check commits in between, looking again at its changes does no harm.
    since = checked_version(product)
    questions = list(Question.objects.filter(product=product, active=True).order_by("pk"))
    if not questions:
        return "file", freeze(product, fallback_questions(product))
    # A run may start before the job that anchors evidence to a document that has just arrived.
    waiting = (each for each in questions if _may_be_rewritten(each))
    anchored = {each.question.pk: each.spec for each in recheck(product, since, waiting)}
    specs = [anchored.get(question.pk) or question.spec() for question in questions]
    return "database", store_versions(product, specs)


def has_questions(product: Product) -> bool:
    """Whether `questions_for_run` would find any."""
    stored = Question.objects.filter(product=product, active=True)
    return stored.exists() or bool(fallback_questions(product))


def fallback_questions(product: Product) -> list[QuestionSpec]:
    """The active entries that name both this tenant and this product."""
    path = Path(settings.FALLBACK_QUESTIONS_FILE)
    owner = (current_tenant().slug, product.slug)
    specs: dict[str, QuestionSpec] = {}
    for number, entry in enumerate(_entries(path), 1):
        if (entry.pop("tenant", None), entry.pop("product", None)) != owner:
            continue
        try:
            spec = spec_from_json(entry)
            if specs.setdefault(spec.key, spec) is not spec:
                raise ValidationError(_("Another question has this id."))
        except ValidationError as error:
            raise ValidationError(
                _("Entry %(number)d of %(file)s is wrong: %(problem)s")
                % {"number": number, "file": path.name, "problem": " ".join(error.messages)}
            ) from None
    return [spec for spec in specs.values() if spec.active]


def _entries(path: Path) -> list[dict[str, object]]:
    try:
        entries = json.loads(path.read_bytes())
    except FileNotFoundError:
        return []
    except ValueError:
        entries = None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValidationError(_("%(file)s is not a JSON list of questions.") % {"file": path.name})
    return entries


def _may_be_rewritten(question: Question) -> bool:
    return any(
        place.document is None and can_change(piece) for piece, place in question.placed_evidence().items()
    )
