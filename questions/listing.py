"""Finding questions in a product."""

from django.db.models import BooleanField, F, Func, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat, Replace, Upper

from documents.lookups import among
from documents.models import Product
from questions.models import Question
from questions.spec import QuestionSpec


def _has_piece(condition: str) -> Q:
    path = Value(f"$[*] ? ({condition})")
    template = "jsonb_path_exists(%(expressions)s::jsonpath)"
    return Q(Func(F("evidence"), path, template=template, output_field=BooleanField()))


WITHOUT_EVIDENCE = Q(answerable=True, draft=False) & ~_has_piece("@.grade > 0")
WITH_BARE_CHUNK_ID = _has_piece("@.chunk_id != null && @.quote == null")
_EVIDENCE_TEXT = Func(
    F("evidence"),
    template="""jsonb_path_query_array(%(expressions)s, '$[*].* ? (@.type() == "string")')::text""",
    output_field=TextField(),
)
_MOST_WORDS = 20


def matching(questions: QuerySet[Question], search: str) -> QuerySet[Question]:
    """Those of a product's questions with each word in their id, text, answer or evidence, in any case."""
    space = Value(" ")
    text = Concat(
        *("key", space, "question", space, "reference_answer", space, _EVIDENCE_TEXT),
        output_field=TextField(),
    )
    # In capitals, and without the Turkish dot, all four letters i are one.
    found = questions.alias(text=Replace(Upper(text), Value("İ"), Value("I"), output_field=TextField()))
    for word in search.upper().replace("İ", "I").split()[:_MOST_WORDS]:
        found = found.filter(text__contains=word)
    # Searched here, once, and not again for a list's count and for its page.
    return questions.filter(key__in=among(found.values_list("key", flat=True)))


def tags_of(product: Product) -> list[str]:
    tags = product.questions.annotate(tag=Func("tags", function="unnest", output_field=TextField()))
    return sorted(tags.values_list("tag", flat=True).distinct(), key=str.casefold)


def exportable(questions: QuerySet[Question]) -> list[QuestionSpec]:
    """Drafts stay behind: a file could not say that nobody has approved them."""
    approved = questions.filter(draft=False).defer("places", "created_at", "updated_at")
    return [question.spec() for question in approved.order_by("pk")]
