"""Chooses and kills processes, among the children of the drill's own service."""

import random
from contextlib import suppress
from itertools import cycle, islice

import psutil

from tests.service import Service, is_alive, wait_for

# Victim: an argument of the `serve` child that it is or belongs to, and whether it is that child's child.
VICTIMS = {
    "run worker": ("--queues=live,bulk", False),
    "run worker's process": ("--queues=live,bulk", True),
    "io worker": ("--queues=io", False),
    "io worker's process": ("--queues=io", True),
    "scheduler": ("scheduler", False),
    "Valkey": ("valkey", True),
    "PostgreSQL": ("postgres", True),
}


def victims(count: int, chance: random.Random) -> list[str]:
    """Each kind about equally often, in random order."""
    order = list(islice(cycle(VICTIMS), count))
    chance.shuffle(order)
    return order


def kill(service: Service, victim: str) -> None:
    """Waits for a victim that is still recovering from the last time."""
    wait_for(lambda: _try_kill(service, *VICTIMS[victim]), what=f"the {victim} to come back")


def _try_kill(service: Service, argument: str, is_below: bool) -> bool:
    with suppress(psutil.NoSuchProcess):
        for child in filter(is_alive, psutil.Process(service.process.pid).children()):
            if argument in child.cmdline():
                found = list(filter(is_alive, child.children())) if is_below else [child]
                if found:
                    # A process that is at work, where there is one.
                    max(found, key=lambda process: process.status() == psutil.STATUS_RUNNING).kill()
                    return True
    return False
