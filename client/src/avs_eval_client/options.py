"""The command line."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(
        prog="avs-eval-client",
        description="Evaluate a pipeline with avs-eval. The API token is read from AVS_EVAL_TOKEN.",
        epilog="Exits 0 when the gate passes, 1 when it fails, and 2 without a verdict.",
    )
    commands = parser.add_subparsers(dest="command", required=True)

    run = commands.add_parser("run", help="let the service evaluate one of its pipelines")
    run.add_argument("--pipeline", help="default: the live one")
    _add_shared(run)

    submit = commands.add_parser("submit", help="ask local code each question; submit the results")
    submit.add_argument("target", help="module:name, file.py:name, or a Haystack YAML file")
    submit.add_argument("--pipeline", default="ci", help="name to file the results under (ci)")
    submit.add_argument("--live", action="store_true", help="these results speak for the product")
    submit.add_argument("--workers", type=_positive, default=1, help="questions asked at once (1)")
    submit.add_argument(
        "--commit",
        default=os.environ.get("GITHUB_SHA") or os.environ.get("CI_COMMIT_SHA"),
        help="default: GITHUB_SHA or CI_COMMIT_SHA",
    )
    _add_shared(submit)

    options = parser.parse_args(arguments)
    options.token = os.environ.get("AVS_EVAL_TOKEN", "")
    if not options.url:
        parser.error("give the tenant's address with --url or AVS_EVAL_URL")
    if not options.token:
        parser.error("set AVS_EVAL_TOKEN to an API token with the role avs-editor")
    if options.prune and not options.sync:
        parser.error("--prune needs --sync")
    if options.questions and getattr(options, "live", False):
        parser.error("a live run covers the stored questions: use --sync in place of --questions")
    return options


def _add_shared(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--url", default=os.environ.get("AVS_EVAL_URL"), help="default: AVS_EVAL_URL")
    add("--product", default=os.environ.get("AVS_EVAL_PRODUCT"), help="default: the only one")
    add("--generation", action="store_true", help="grade the answers too")
    add("--baseline", metavar="RUN_ID", help="default: the pinned run, else the last live one")
    files = parser.add_mutually_exclusive_group().add_argument
    files("--questions", type=_file, metavar="FILE", help="score these questions; store nothing")
    files("--sync", type=_file, metavar="FILE", help="import these questions first")
    add("--prune", action="store_true", help="with --sync: deactivate questions not in the file")
    add("--reports", type=Path, default=Path("avs-eval-reports"), metavar="FOLDER")
    add("--timeout", type=_positive, default=3600, metavar="SECONDS", help="for each wait (3600)")


def _file(text: str) -> Path:
    if not Path(text).is_file():
        raise ArgumentTypeError(f"{text} is not a file")
    return Path(text)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)
