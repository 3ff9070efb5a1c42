"""Times every page, route and command on a usual tenant and on one ten times its size.

python -m benchmarks.serving [storage] [pages] [writes] [commands] [polling] [importing] [--home FOLDER]
"""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from itertools import count
from pathlib import Path

from benchmarks.serving.site import Site, start_service

ROUNDS = 5
P = "products/data"
# What a page does only when asked, beside its plain address.
QUERIES = [
    "/admin/questions/question/?q=ka",
    "/admin/documents/?q=001",
    "/admin/questions/question/similar/?question=What+does+it+cost",
    "/api/v1/products/data/questions/similar?question=What+does+it+cost",
    "/admin/search/?q=cost",
]
Row = tuple[str, float, float]


def storage(usual: Site, large: Site) -> None:
    print("\n| Tenant | Results | For each | All else |\n|---|---|---|---|")
    for site in (usual, large):
        tables = site.inside("storage")
        results, rest = tables.pop("runs_result"), sum(tables.values())
        each = results / site.result_count
        print(f"| {site.slug} | {results / 1e6:.0f} MB | {each / 1000:.2f} kB | {rest / 1e6:.0f} MB |")


def pages(usual: Site, large: Site) -> None:
    def median(site: Site, path: str) -> float | None:
        with closing(site.connect()) as connection:
            if site.get(connection, path)[0] != 200:
                return None
            return statistics.median(site.get(connection, path)[1] for _ in range(ROUNDS))

    rows = []
    for route in [*usual.paths, *QUERIES]:
        small, big = (median(site, site.paths.get(route, route)) for site in (usual, large))
        if small and big:
            rows.append((route, small, big))
    _print("GET", rows)


def writes(usual: Site, large: Site) -> None:
    numbers = count()

    def edit(site: Site) -> None:
        site.customer.call("PATCH", f"{P}/questions/q1", json={"reference_answer": str(next(numbers))})

    def add(site: Site) -> None:
        site.customer.call(
            "POST", f"{P}/questions", json={"question": f"New {time.time()}?", "active": False}
        )

    def switch(site: Site) -> None:
        for active in (False, True):
            site.customer.call("PATCH", f"{P}/documents/new.md", json={"active": active})

    actions: dict[str, Callable[[Site], object]] = {
        "Edit a question": edit,
        "Add a question": add,
        "Import all questions again": lambda site: site.customer.import_questions(site.questions),
        "Upload a document": lambda site: site.customer.upload_file("more.md", f"At {time.time()}".encode()),
        "Switch a document off and on": switch,
        "Search": lambda site: site.customer.call("POST", f"{P}/search", json={"question": "cost"}),
        "Change a threshold": lambda site: site.customer.call(
            "PATCH", "settings", json={"eval_mrr_warning_threshold": 0.6 + next(numbers) / 1000}
        ),
        "A whole run, by keywords": lambda site: site.customer.run(),
    }
    _print("Change", [(name, _median(act, usual), _median(act, large)) for name, act in actions.items()])


def importing(usual: Site) -> None:
    """10,000 new rows with quotes, as a spreadsheet. It comes last, because they stay."""
    sentences = [
        (name, each) for name, text in usual.texts.items() for each in re.findall(r"\w[^.]+\.", text)
    ]
    rows = [f"Was {time.time():.0f} {quote[:40]}?;{name};{quote}" for name, quote in sentences[:10_000]]
    file = ("fragen.csv", "\n".join(["Frage;Dokument;Zitat", *rows]).encode())
    first, again = (_median(lambda site: site.customer.import_files(file=file), usual, 1) for _ in range(2))
    print(f"\nImporting {len(rows):,} questions: {first:.1f} s. The same file again: {again:.1f} s.")


def commands(usual: Site, large: Site) -> None:
    def command(*arguments: str) -> Callable[[Site], object]:
        def run(site: Site) -> None:
            with tempfile.TemporaryDirectory() as folder:
                site.service.command(*(each.format(slug=site.slug, folder=folder) for each in arguments))

        return run

    actions = {
        "add_token": command("add_token", "{slug}", "--role", "avs-viewer"),
        "backup --tenant": command("backup", "{folder}/backup", "--tenant", "{slug}"),
    }
    _print(
        "Command", [(name, _median(act, usual, 1), _median(act, large, 1)) for name, act in actions.items()]
    )


def polling(usual: Site) -> None:
    """Four clients ask in turn for each route, so that a change of the machine's speed hits all alike."""
    status = usual.paths["/admin/evaluation/status/<uuid:run_id>"]
    paths = {"empty": "/empty", "status": status} | {n: f"/admin/evaluation/{n}" for n in ("latest", "trend")}

    def ask(path: str, times: int = 100) -> list[float]:
        with closing(usual.connect()) as connection:
            replies = [usual.get(connection, path) for _ in range(times)]
        if {code for code, _seconds in replies} != {200}:
            raise SystemExit(f"{path} did not answer with 200.")
        return [seconds for _code, seconds in replies]

    rates: dict[str, list[float]] = {name: [] for name in paths}
    with ThreadPoolExecutor(4) as pool:
        for _ in range(7):
            for name, path in paths.items():
                started = time.perf_counter()
                done = sum(map(len, pool.map(ask, [path] * 4)))
                rates[name].append(done / (time.perf_counter() - started))
    idle = {name: ask(path) for name, path in paths.items()}
    usual.customer.add_pipeline("models", {})
    run = usual.customer.call("POST", "/admin/evaluation/run", json={"pipeline": "models"})
    while usual.customer.call("GET", f"runs/{run['run_id']}")["phase"] != "indexing":
        time.sleep(0.5)
    busy = {name: ask(path, 200) for name, path in paths.items()}
    usual.customer.call("POST", f"runs/{run['run_id']}/cancel")
    print(
        "\n| Route | Requests/s | Of the empty view | p95, idle | p95, during a run |\n|---|---|---|---|---|"
    )
    for name in paths:
        rate, empty = statistics.median(rates[name]), statistics.median(rates["empty"])
        slow = " | ".join(
            f"{1000 * statistics.quantiles(each[name], n=20)[-1]:.0f} ms" for each in (idle, busy)
        )
        print(f"| {name} | {rate:.0f} | {rate / empty:.0%} | {slow} |")


def _median(act: Callable[[Site], object], site: Site, rounds: int = 3) -> float:
    def once() -> float:
        started = time.perf_counter()
        act(site)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(rounds))


def _print(title: str, rows: list[Row]) -> None:
    print(f"\n| {title} | Usual | Ten times that | Ratio |\n|---|---|---|---|")
    for name, small, big in sorted(rows, key=lambda row: -row[2] / row[1]):
        print(f"| {name} | {1000 * small:.0f} ms | {1000 * big:.0f} ms | {big / small:.1f}x |", flush=True)


def main() -> None:
    compared = {part.__name__: part for part in (storage, pages, writes, commands)}
    single = {part.__name__: part for part in (polling, importing)}
    parts = [*compared, *single]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument(
        "--home", type=Path, help="keep the tenants here, to measure again without making them"
    )
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        start_service(options.home or Path(scratch, "home")) as service,
    ):
        usual, large = Site(service, "usual", 200, 100), cache(lambda: Site(service, "large", 2000, 1000))
        for name in options.parts or parts:
            if name in single:
                single[name](usual)
            else:
                compared[name](usual, large())


if __name__ == "__main__":
    main()
