"""The `avs-eval-client` command: evaluate, write the reports, exit with the verdict."""

import json
import signal
import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence

from avs_eval_client import local, question_files, waiting
from avs_eval_client.errors import ClientError
from avs_eval_client.options import parse
from avs_eval_client.progress import say
from avs_eval_client.service import Json, Service

EXIT_CODES = {"pass": 0, "fail": 1}
NO_VERDICT = 2
REPORTS = ("json", "md", "xml")


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    # CI systems stop a job with SIGTERM; treat it like Ctrl-C, so that the run is cancelled.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return EXIT_CODES.get(_evaluate(options), NO_VERDICT)
    except (ClientError, OSError) as error:
        say(f"error: {error}")
    except KeyboardInterrupt:
        say("interrupted")
    except BaseException:
        # Python would exit 1, or whatever the caller's code asked for: both read as a verdict.
        traceback.print_exc()
    return NO_VERDICT


def _evaluate(options: Namespace) -> str:
    options.reports.mkdir(parents=True, exist_ok=True)
    paths = {extension: options.reports / f"report.{extension}" for extension in REPORTS}
    for path in paths.values():
        path.unlink(missing_ok=True)  # An earlier build's report must not stand in for this one.

    service = Service(options.url, options.token)
    if options.baseline:
        service.status(options.baseline)  # A mistyped id shows now, not after the run.
    run_id = _begin(service, options)["run_id"]
    say(f"run {run_id}")
    waiting.follow(service, run_id, options.timeout)

    for extension, path in paths.items():
        path.write_bytes(service.report(run_id, extension, options.baseline))
    report = json.loads(paths["json"].read_bytes())
    comparison = report["comparison"]
    said = [f"- {line}" for line in (*comparison["reasons"], comparison["cause"]) if line]
    _print([comparison["verdict"].upper(), *said, report["url"], f"Reports are in {options.reports}"])
    return str(comparison["verdict"])


def _print(lines: Sequence[str]) -> None:
    """A build log in a Windows code page lacks letters of document names. That must not cost the verdict."""
    encoding = sys.stdout.encoding
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding))


def _begin(service: Service, options: Namespace) -> Json:
    # Loaded first, so that code which does not import changes no stored question.
    answerer = local.load(options.target) if options.command == "submit" else None
    product = options.product or service.only_product()
    request: Json = {"include_generation": options.generation}
    if options.pipeline:
        request["pipeline"] = options.pipeline
    if options.sync:
        question_files.sync(service, product, options.sync, prune=options.prune)
    if options.questions:
        request["questions"] = question_files.read(service, product, options.questions)
    if answerer is None:
        return waiting.start_when_free(service, request | {"product": product}, options.timeout)

    questions = request["questions"] if options.questions else service.questions(product)
    active = [question for question in questions if question["active"]]
    if not active:
        raise ClientError(f"There is no active question for {product}.")
    request |= {"results": local.ask_all(answerer, active, options.workers), "live": options.live}
    if options.commit:
        request["commit"] = options.commit
    return service.submit(product, request)
