"""Calls a Haystack pipeline like a function. Haystack itself is the caller's dependency."""

from pathlib import Path
from typing import Any

from avs_eval_client.errors import ClientError
from avs_eval_client.service import Json

QUESTION_INPUTS = ("query", "question", "text")


def is_pipeline(target: object) -> bool:
    return all(hasattr(target, name) for name in ("run", "inputs", "walk"))


def load_yaml(path: Path) -> object:
    from haystack import Pipeline

    return Pipeline.loads(path.read_text(encoding="utf-8"))


class PipelineCaller:
    """Gives the question to every open input named like one, and keeps the last documents."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline
        self._components = {name for name, _ in pipeline.walk()}
        self._inputs = {
            component: names
            for component, sockets in pipeline.inputs().items()
            if (names := [name for name in sockets if name in QUESTION_INPUTS])
        }
        if not self._inputs:
            raise ClientError(
                "The pipeline has no input named query, question or text. "
                "Call it from a function of your own, and name that function."
            )
        pipeline.warm_up()

    def __call__(self, question: str) -> Json:
        data = {name: dict.fromkeys(inputs, question) for name, inputs in self._inputs.items()}
        outputs = self._pipeline.run(data, include_outputs_from=self._components)
        reply: Json = {}
        # Outputs come in the order of execution, so a ranker's replace its retriever's.
        for output in outputs.values():
            if "documents" in output:
                reply["retrieved"] = output["documents"]
            if output.get("replies"):
                reply |= _from_generator(output["replies"][0])
            if output.get("answers"):
                reply["answer"] = output["answers"][0].data
        return reply


def _from_generator(reply: Any) -> Json:
    if isinstance(reply, str):
        return {"answer": reply}
    calls = [{"name": call.tool_name, "arguments": call.arguments} for call in reply.tool_calls]
    return {"answer": reply.text, "tool_calls": calls}
