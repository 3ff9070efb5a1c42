"""Cuts, embeddings and ranker scores in the tenant's schema, so that nothing is computed twice.

Rows travel as one string per column: the ORM needs several times as long for thousands of them.
They are inserted in key order, so that two workers with the same rows cannot deadlock.
"""

import struct
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django.db import connection

_SPAN = struct.Struct("<ii")

Pair = tuple[str, str]
"""The hashes of a question and a passage."""


class Vector(NamedTuple):
    data: bytes
    seconds: float


class Score(NamedTuple):
    logit: float
    seconds: float


class Cuts(NamedTuple):
    spans: list[tuple[int, int]]
    pieces: set[str]


def load_splits(chunking: str, hashes: Iterable[str]) -> dict[str, list[tuple[int, int]]]:
    rows = _select(
        "SELECT text_hash, spans FROM pipelines_split"
        " WHERE chunking = %s AND text_hash = ANY(string_to_array(%s, ','))",
        [chunking, _column(hashes)],
    )
    return {key: list(_SPAN.iter_unpack(spans)) for key, spans in rows}


def save_splits(chunking: str, cuts: Mapping[str, Cuts]) -> None:
    _insert(
        "INSERT INTO pipelines_split (chunking, text_hash, spans, pieces)"
        " SELECT %s, a, decode(b, 'hex'), string_to_array(c, ' ')",
        chunking,
        [
            (key, b"".join(_SPAN.pack(*span) for span in spans).hex(), " ".join(pieces))
            for key, (spans, pieces) in cuts.items()
        ],
    )


def load_embeddings(model: str, hashes: Iterable[str]) -> dict[str, Vector]:
    rows = _select(
        "SELECT text_hash, vector, seconds FROM pipelines_embedding"
        " WHERE model = %s AND text_hash = ANY(string_to_array(%s, ','))",
        [model, _column(hashes)],
    )
    return {key: Vector(data, seconds) for key, data, seconds in rows}


def save_embeddings(model: str, vectors: Mapping[str, Vector]) -> None:
    _insert(
        "INSERT INTO pipelines_embedding (model, text_hash, vector, seconds, stored_on)"
        " SELECT %s, a, decode(b, 'hex'), c::float8, current_date",
        model,
        [(key, data.hex(), seconds) for key, (data, seconds) in vectors.items()],
    )


def load_scores(model: str, pairs: Iterable[Pair]) -> dict[Pair, Score]:
    wanted = list(pairs)
    rows = _select(
        # LATERAL with LIMIT holds the planner to one index probe per pair, whatever its statistics.
        "SELECT question, passage, logit, seconds"
        " FROM unnest(string_to_array(%s, ','), string_to_array(%s, ',')) AS _ (question, passage),"
        " LATERAL (SELECT logit, seconds FROM pipelines_rankerscore WHERE text_hash = passage"
        " AND question_hash = question AND model = %s LIMIT 1) AS stored",
        [_column(pair[0] for pair in wanted), _column(pair[1] for pair in wanted), model],
    )
    return {(question, passage): Score(*score) for question, passage, *score in rows}


def save_scores(model: str, scores: Mapping[Pair, Score]) -> None:
    _insert(
        "INSERT INTO pipelines_rankerscore"
        " (model, question_hash, text_hash, logit, seconds, stored_on)"
        " SELECT %s, a, b, c::float8, d::float8, current_date",
        model,
        [(*pair, *score) for pair, score in scores.items()],
    )


def _select(statement: str, parameters: list[str]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        rows: list[tuple[Any, ...]] = cursor.fetchall()
    return rows


def _insert(statement: str, key: str, rows: list[tuple[Any, ...]]) -> None:
    """`statement` selects from the rows' columns, which are named a, b, c and d."""
    if not rows:
        return
    columns = [_column(values) for values in zip(*sorted(rows), strict=True)]
    arrays = ", ".join(["string_to_array(%s, ',')"] * len(columns))
    names = ", ".join("abcd"[: len(columns)])
    with connection.cursor() as cursor:
        cursor.execute(
            f"{statement} FROM unnest({arrays}) AS _ ({names}) ON CONFLICT DO NOTHING",
            [key, *columns],
        )


def _column(values: Iterable[object]) -> str:
    return ",".join(map(str, values))
