"""Which documents the questions test, and which they do not."""

from dataclasses import dataclass

from django.db import connection
from django.db.models import Count, Q, QuerySet

from documents.listing import Shown, find_documents
from documents.lookups import among
from documents.models import Document, Product
from questions.models import Question

# `places` lists, for each piece of evidence, the document that it was found in and whether it is gone.
_QUESTIONS_PER_DOCUMENT = """
    SELECT place ->> 0, count(DISTINCT question.id)
    FROM evaluation_questions question, jsonb_array_elements(places) WITH ORDINALITY AS piece (place, number)
    WHERE product_id = %s AND active AND answerable AND place ->> 0 IS NOT NULL AND place -> 1 = 'false'
        AND evidence -> (number::int - 1) -> 'grade' IS DISTINCT FROM '0'
    GROUP BY 1
"""


@dataclass(frozen=True)
class Coverage:
    documents: int
    tested: int
    untested: QuerySet[Document]

    @property
    def share(self) -> float | None:
        return self.tested / self.documents if self.documents else None


def question_counts(product: Product) -> dict[str, int]:
    """For each document, how many active questions have evidence in it."""
    with connection.cursor() as cursor:
        cursor.execute(_QUESTIONS_PER_DOCUMENT, [product.pk])
        return dict(cursor.fetchall())


def coverage_of(product: Product) -> Coverage:
    in_use = find_documents(product, status=Shown.IN_USE)
    untested = ~Q(name__in=among(question_counts(product)))
    counts = in_use.aggregate(documents=Count("pk"), untested=Count("pk", filter=untested))
    return Coverage(counts["documents"], counts["documents"] - counts["untested"], in_use.filter(untested))


def questions_about(document: Document) -> QuerySet[Question]:
    """The questions, active or not, whose evidence is or was in this document."""
    return Question.objects.filter(product=document.product_id, places__contains=[[document.name]])
