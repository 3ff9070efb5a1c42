"""Orders each question's candidates with a cross-encoder, scoring only pairs that are new."""

from collections.abc import Sequence

import numpy as np
from haystack import component
from scipy.special import expit

from documents.texts import text_hash
from pipelines import stores
from pipelines.builtin import inference, loading
from pipelines.builtin.rankings import Rankings, best
from pipelines.catalogue import ModelRef

_SLICE_CHARACTERS = 45_000
"""What one thread ranks in about five seconds."""


@component
class Ranker:
    def __init__(self, model: ModelRef, passages: Sequence[str], top_k: int) -> None:
        self.model = model
        self.passages = passages
        self.top_k = top_k

    @component.output_types(rankings=Rankings)
    def run(self, questions: list[str], candidates: Rankings) -> dict[str, Rankings]:
        """Rank for as many of the leading questions as a few seconds allow, and at least one."""
        hashes = {
            row: text_hash(self.passages[row]) for row in np.unique(np.concatenate(candidates.rows)).tolist()
        }
        pairs = [
            {row: (question_hash, hashes[row]) for row in rows.tolist()}
            for question_hash, rows in zip(map(text_hash, questions), candidates.rows, strict=True)
        ]
        scores = stores.load_scores(self.model.key(), {pair for own in pairs for pair in own.values()})
        count, missing = self._affordable(questions, pairs, scores)
        scores.update(self._compute(missing))

        found, seconds = [], candidates.seconds[:count].copy()
        for n in range(count):
            own = [scores[pair] for pair in pairs[n].values()]
            rows, logits = best(
                candidates.rows[n], np.array([each.logit for each in own], np.float32), self.top_k
            )
            found.append((rows, expit(logits.astype(np.float64))))
            seconds[n] += sum(each.seconds for each in own)
        all_rows, all_scores = map(list, zip(*found, strict=True))
        return {"rankings": Rankings(all_rows, all_scores, seconds)}

    def _affordable(
        self,
        questions: list[str],
        pairs: list[dict[int, stores.Pair]],
        stored: dict[stores.Pair, stores.Score],
    ) -> tuple[int, dict[stores.Pair, tuple[str, str]]]:
        """How many questions to answer, and the texts of the pairs that they still need."""
        budget = _SLICE_CHARACTERS * inference.thread_count()
        missing: dict[stores.Pair, tuple[str, str]] = {}
        for count, (question, own) in enumerate(zip(questions, pairs, strict=True)):
            if budget <= 0:
                return count, missing
            for row, pair in own.items():
                if pair not in stored and pair not in missing:
                    missing[pair] = (question, self.passages[row])
                    budget -= inference.work(question + self.passages[row][:2_000])
        return len(questions), missing

    def _compute(self, texts: dict[stores.Pair, tuple[str, str]]) -> dict[stores.Pair, stores.Score]:
        if not texts:
            return {}
        questions, passages = zip(*texts.values(), strict=True)
        logits, seconds = inference.score(loading.ranker(self.model), questions, passages)
        computed = dict(zip(texts, map(stores.Score, logits.tolist(), seconds.tolist()), strict=True))
        stores.save_scores(self.model.key(), computed)
        return computed
