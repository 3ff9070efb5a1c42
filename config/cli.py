"""The `avs-eval` command: the service's processes, and every management command."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from django.core.management import execute_from_command_line, get_commands
from django.db import connections

from config import processes
from config.embedded.programs import program
from config.home import StartupError
from config.runtime import environment
from config.serve import serve
from config.startup import load_django, prepare_database, refuse_shared_sessions, refuse_unsafe_settings
from config.translations import compile_stale

PROCESSES = {"serve", "web", "worker", "scheduler"}
HELP = {"help", "-h", "--help"}
# These run with throwaway settings, and start no service.
OFFLINE = {
    "fetch_models",
    "findstatic",
    "makemessages",
    "makemigrations",
    "spectacular",
    "version",
    "--version",
}
# These must see the database as it is, migrated or not.
UNPREPARED = {
    "check",
    "dbshell",
    "migrate_schemas",
    "restore",
    "showmigrations",
    "sqlmigrate",
}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["help"]
    if arguments[0] == "help" and PROCESSES.intersection(arguments[1:]):
        arguments = [arguments[1], "--help"]
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    compile_stale()
    try:
        if arguments[0] in PROCESSES:
            _run_process(_parser().parse_args(arguments))
        elif arguments[0] != "compilemessages":  # done above, without gettext's programs
            _run_command(arguments)
    except StartupError as error:
        sys.exit(f"avs-eval: {error}")


def _run_process(options: argparse.Namespace) -> None:
    if options.process == "serve":
        serve(port=options.port, demo=options.demo)
        return
    if options.supervised:
        processes.die_with_supervisor()
    with environment(), processes.pooled_metrics() if options.process == "web" else nullcontext():
        load_django()
        refuse_unsafe_settings()
        if not options.supervised:  # `serve` has looked
            refuse_shared_sessions()
        connections.close_all()  # the processes that are forked below must share none
        if options.process == "web":
            processes.run_web(options.bind, processes=options.processes, threads=options.threads)
        elif options.process == "worker":
            processes.run_worker(options.queues, processes=options.processes, memory_mb=options.memory)
        else:
            processes.run_scheduler()


def _run_command(arguments: list[str]) -> None:
    name = arguments[0]
    if name in OFFLINE or name in HELP or {"-h", "--help"}.intersection(arguments):
        os.environ["DJANGO_SETTINGS_MODULE"] = "config.offline_settings"
        if len(arguments) == 1 and name in HELP:
            _parser().print_help()
        execute_from_command_line(["avs-eval", *arguments])
        return
    if name == "load_demo":
        os.environ["AVS_DEMO"] = "1"  # which production refuses
    with environment() as keepers:
        load_django()
        if name != "check":
            refuse_unsafe_settings()
        is_embedded = any(keeper.server.name == "postgres" for keeper in keepers)
        if name == "dbshell" and is_embedded:
            os.environ["PATH"] = f"{program('psql').parent}{os.pathsep}{os.environ['PATH']}"
        if name in get_commands() and name not in UNPREPARED:
            prepare_database(migrate=is_embedded or name == "migrate")
        execute_from_command_line(["avs-eval", *arguments])


def _queues(text: str) -> list[str]:
    queues = text.split(",")
    if unknown := set(queues).difference(processes.QUEUES):
        raise argparse.ArgumentTypeError(f"unknown queue: {', '.join(sorted(unknown))}")
    return queues


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"not a positive whole number: {text}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="avs-eval", description="Evaluates chatbots that answer from documents."
    )
    commands = parser.add_subparsers(dest="process", title="processes", required=True)

    def add(name: str, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(
            name,
            help=purpose,
            description=purpose,
            formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        )
        command.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)
        return command

    everything = add("serve", "Run the whole service on this machine")
    everything.add_argument("--demo", action="store_true", help="load the demo, print sign-in links")
    everything.add_argument("--port", type=_positive, default=8000, help="port on loopback")

    web = add("web", "Run the web server alone")
    web.add_argument("--bind", default="127.0.0.1:8000", help="address and port")
    web.add_argument("--processes", type=_positive, default=2, help="processes that serve")
    web.add_argument("--threads", type=_positive, default=8, help="requests at once, per process")

    worker = add("worker", "Run one worker")
    worker.add_argument(
        "--queues", type=_queues, default="live,bulk", help="of live, bulk, interactive and io"
    )
    worker.add_argument("--processes", type=_positive, default=1, help="jobs at once")
    worker.add_argument("--memory", type=_positive, default=4096, help="MB after which a process is replaced")

    add("scheduler", "Run the scheduler")
    return parser
