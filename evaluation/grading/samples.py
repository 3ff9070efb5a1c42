"""Results as graders see them."""

from collections.abc import Sequence

from documents.texts import load_texts
from evaluation.runs.models import Result
from graders.samples import Sample


def samples_of(results: Sequence[Result]) -> dict[int, Sample]:
    """By result id. The results must have been loaded with their question versions."""
    hashes = {result.pk: [passage["hash"] for passage in result.retrieved] for result in results}
    texts = load_texts(
        [*(key for keys in hashes.values() for key in keys), *(result.answer or "" for result in results)]
    )
    samples = {}
    for result in results:
        passages = [texts.get(key) for key in hashes[result.pk]]
        samples[result.pk] = Sample(
            question=result.version.question,
            answer=texts.get(result.answer or "", ""),
            passages=tuple(filter(None, passages)),
            passages_known=all(passages),
            reference=result.version.reference_answer,
            record=result.version.record,
            tool_calls=tuple(result.tool_calls),
            answerable=result.version.answerable,
            sources=tuple(filter(None, [*hashes[result.pk], result.answer])),
        )
    return samples
