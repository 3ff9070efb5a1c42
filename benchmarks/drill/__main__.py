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

from benchmarks.drill.audit import audit
from benchmarks.drill.killing import kill, victims
from benchmarks.drill.workload import Receiver, Workload
from tests.fixtures.claude import ClaudeServer
from tests.service import Service


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drill", description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--pause", type=float, default=4, help="mean seconds between two kills")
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
            for victim in victims(kills, chance):
                time.sleep(chance.uniform(0, 2 * pause))
                kill(service, victim)
                killed[victim] += 1
        finally:
            finished.set()
        for work in working:
            work.result()
    return killed


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in sorted(counts.items()))


if __name__ == "__main__":
    main()
