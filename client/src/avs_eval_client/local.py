"""Loads the caller's function or pipeline and asks it every question."""

import asyncio
import inspect
import pkgutil
import runpy
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Thread
from typing import Any

from avs_eval_client import haystack_pipeline
from avs_eval_client.errors import ClientError
from avs_eval_client.progress import Progress, say
from avs_eval_client.replies import to_result
from avs_eval_client.service import Json

Answerer = Callable[[str], object]

SHOWN_ERRORS = 5


def load(target: str) -> Answerer:
    """`package.module:name`, `path/file.py:name`, or a Haystack pipeline's YAML file."""
    sys.path.insert(0, str(Path.cwd()))
    try:
        found = _find(target)
    except (ImportError, AttributeError, KeyError, OSError, ValueError) as error:
        raise ClientError(f"Cannot load {target}: {type(error).__name__}: {error}") from error
    if haystack_pipeline.is_pipeline(found):
        return haystack_pipeline.PipelineCaller(found)
    if not callable(found):
        raise ClientError(f"{target} is no function and no Haystack pipeline. Write module:name.")
    return _on_one_loop(found) if inspect.iscoroutinefunction(found) else found


def _find(target: str) -> Any:
    if target.lower().endswith((".yaml", ".yml")):
        return haystack_pipeline.load_yaml(Path(target))
    file, _, name = target.rpartition(":")
    if file.endswith(".py"):
        sys.path.insert(0, str(Path(file).resolve().parent))
        return runpy.run_path(file)[name]
    return pkgutil.resolve_name(target)


def _on_one_loop(function: Callable[[str], Any]) -> Answerer:
    """Asynchronous HTTP clients stay bound to the loop of their first call."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()

    async def call(question: str) -> object:
        try:
            return await function(question)
        except SystemExit as error:  # It would stop the loop, and the build would wait for ever.
            raise RuntimeError("the function tried to exit") from error

    return lambda question: asyncio.run_coroutine_threadsafe(call(question), loop).result()


def ask_all(answerer: Answerer, questions: Sequence[Json], workers: int) -> list[Json]:
    """One result for each question. A call that raises gives a result with an `error`."""

    def ask(question: Json) -> Json:
        started = time.perf_counter()
        try:
            result = to_result(answerer(question["question"])) | {"seconds": time.perf_counter() - started}
        except Exception as error:  # The caller's code may raise anything.
            result = {"retrieved": [], "error": f"{type(error).__name__}: {error}"}
        return {"question_id": question["id"], **result}

    progress = Progress()
    results: list[Json] = []
    with ThreadPoolExecutor(workers) as pool:
        # One worker stays on this thread, where the caller's module opened its connections.
        for result in (pool.map if workers > 1 else map)(ask, questions):
            results.append(result)
            progress.show("asking", len(results), len(questions))

    failed = [result for result in results if "error" in result]
    for result in failed[:SHOWN_ERRORS]:
        say(f"question {result['question_id']}: {result['error']}")
    if failed:
        say(f"{len(failed)} of {len(results)} questions raised an error")
    for result in failed:
        # The text of an exception can hold a key or an address, so only its type is sent.
        result["error"] = result["error"].partition(":")[0]
    return results
