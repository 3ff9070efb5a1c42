"""Kills parts of a busy service at random, then checks that nothing was lost."""

import argparse
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.drill.audit import SETTLING_SECONDS, audit
from benchmarks.drill.killing import kill, victims
from benchmarks.drill.workload import Receiver, Workload
from tests.fixtures.claude import ClaudeServer
from tests.service import Service, wait_for


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drill", description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--pause", type=float, default=2, help="mean seconds of waiting before a kill")
    parser.add_argument("--tenants", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0, help="fixes the victims, the pauses and the uploads")
    options = parser.parse_args()

    folder = Path(tempfile.mkdtemp(prefix="avs-drill-"))
    print(f"The service's data and log stay in {folder}.", flush=True)
    with (
        ClaudeServer(delay=0.05) as claude,
        Receiver() as receiver,
        Service(folder / "home", ANTHROPIC_BASE_URL=claude.url) as service,
    ):
        workloads = [
            Workload(
                service.new_tenant(f"drill{number}"), receiver, random.Random(f"{options.seed}/{number}")
            )
            for number in range(options.tenants)
        ]
        killed = disturb(service, workloads, options.kills, options.pause, random.Random(options.seed))
        print(f"Killed: {listed(killed)}", flush=True)
        seen: Counter[str] = Counter()
        faults = [f"{each.tenant.slug}: {fault}" for each in workloads for fault in audit(each, seen)]
    print(f"Checked: {listed(seen)}")
    print("\n".join(faults) or "Nothing was lost, and no tenant is stuck.")
    sys.exit(bool(faults))


def disturb(
    service: Service, workloads: list[Workload], kills: int, pause: float, chance: random.Random
) -> Counter[str]:
    killed: Counter[str] = Counter()
    finished = threading.Event()
    with ThreadPoolExecutor(len(workloads)) as pool:
        working = [pool.submit(workload.work_until, finished) for workload in workloads]
        try:
            for number, victim in enumerate(victims(kills, chance)):
                # Kills come in pairs, so that some hit a recovery. Between pairs the service has to be
                # at work again, or on a slow machine they would only hit processes that are starting.
                if number % 2 == 0:
                    wait_for_work(workloads)
                time.sleep(chance.uniform(0, 2 * pause))
                kill(service, victim)
                killed[victim] += 1
        finally:
            finished.set()
        for work in working:
            work.result()
    return killed


def wait_for_work(workloads: list[Workload]) -> None:
    before = sum(workload.ended_runs for workload in workloads)
    wait_for(
        lambda: sum(workload.ended_runs for workload in workloads) > before,
        SETTLING_SECONDS,
        "a run to end after the last kill",
    )


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in sorted(counts.items()))


if __name__ == "__main__":
    main()
