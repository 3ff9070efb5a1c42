"""Do two workers with a core each finish several tenants' runs faster than one?

python -m benchmarks.workers [--tenants 4] [--questions 15]

It needs Linux and two idle cores. Each round has its own tenants, with the same data, so nothing is reused.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks import datasets
from benchmarks.customer import Customer
from tests.service import Service


@contextmanager
def single_core_worker(service: Service, core: int) -> Iterator[None]:
    command = ["taskset", "--cpu-list", str(core), *service.program, "worker", "--queues=live,bulk"]
    variables = service.environment | {
        "AVS_MODEL_THREADS": "1",
        "AVS_WARM_UP": "1",
        "AVS_LOG_LEVEL": "WARNING",
    }
    with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as worker:
        try:
            yield
        finally:
            worker.terminate()


@contextmanager
def own_worker_paused(service: Service) -> Iterator[None]:
    """`serve` would replace a worker that ended."""
    paused = [process for process in service.processes() if "--queues=live,bulk" in process.cmdline()]
    for process in paused:
        process.suspend()
    try:
        yield
    finally:
        for process in paused:
            process.resume()


def timed_round(service: Service, name: str, tenants: int, questions: int) -> float:
    data = datasets.xquad("de")
    asked = data.questions[:: len(data.questions) // questions][:questions]
    names = {each["evidence"][0]["document"] for each in asked}
    customers = [Customer(service, f"{name}{number}", "de") for number in range(tenants)]
    for customer in customers:
        customer.upload({name: data.documents[name] for name in names})
        customer.import_questions([datasets.question("warm", "Was ist das?", min(names))])
    with ThreadPoolExecutor(tenants) as pool:
        # This loads the models in every worker and indexes the documents.
        list(pool.map(Customer.run, customers))
        for customer in customers:
            customer.import_questions(asked)
        started = time.perf_counter()
        list(pool.map(Customer.run, customers))
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenants", type=int, default=4)
    parser.add_argument("--questions", type=int, default=15)
    options = parser.parse_args()
    first, second = sorted(os.sched_getaffinity(0))[:2]
    with (
        tempfile.TemporaryDirectory() as scratch,
        Service(Path(scratch, "home")) as service,
        own_worker_paused(service),
        single_core_worker(service, first),
    ):
        one = timed_round(service, "one", options.tenants, options.questions)
        with single_core_worker(service, second):
            two = timed_round(service, "two", options.tenants, options.questions)
    each = one / (options.tenants * options.questions)
    print(f"One worker: {one:.1f} s ({each:.2f} s a question). Two: {two:.1f} s. Ratio: {one / two:.2f}x.")


if __name__ == "__main__":
    main()
