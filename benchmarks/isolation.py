"""Mixed concurrent requests and tasks over tenants with equal primary keys: does any row cross over?

python -m benchmarks.isolation [--requests 50000] [--tenants 4] [--clients 16] [--seed 0]

Every text of a tenant holds its mark. A reply must hold its own tenant's mark and no other, and at the end
so must every table of every schema.
"""

import argparse
import json
import random
import re
import secrets
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from requests import Response

from tests.service import Service, wait_for

MARK = re.compile(r"mark[0-9]{3}x")
PRODUCT = "products/data"
DOCUMENTS = 5


class Site:
    """A tenant with a token and a signed-in admin. All are filled alike, so their keys are equal."""

    def __init__(self, service: Service, number: int) -> None:
        self.mark = f"mark{number:03}x"
        self.tenant = service.new_tenant(self.mark)
        self.cookies: dict[str, str] = {}
        self._sign_in()
        for path, body in [
            ("products", {"slug": "data", "name": self.mark, "language": "en"}),
            (f"{PRODUCT}/pipelines", {"slug": "words", "retriever": "bm25", "ranker": None}),
            (f"{PRODUCT}/pipelines/words/promote", {"force": True}),
        ]:
            self.api("POST", path, json=body).raise_for_status()
        for index in range(DOCUMENTS):
            evidence = [{"document": f"{index}.txt"}]
            question = {"id": f"q{index}", "question": f"Topic {index} of {self.mark}?", "evidence": evidence}
            self.api("POST", f"{PRODUCT}/questions", json=question).raise_for_status()
            self.upload(index).raise_for_status()
        self.run_id = wait_for(self._full_run, 600, "the first run")

    def api(self, method: str, path: str, **options: Any) -> Response:
        return self.tenant.api(method, path, **options)

    def page(self, path: str, method: str = "GET", **options: Any) -> Response:
        options.setdefault("cookies", self.cookies)
        return self.tenant.service.request(method, path, host=self.tenant.host, **options)

    def upload(self, index: int) -> Response:
        text = f"Topic {index} of {self.mark}, edition {secrets.token_hex(4)}."
        return self.api("POST", f"{PRODUCT}/documents", files={"file": (f"{index}.txt", text)})

    def _sign_in(self) -> None:
        path = self.tenant.invitation.removeprefix(self.tenant.url)
        cookies = self.page(path).cookies.get_dict()
        password = secrets.token_urlsafe()
        form = {"new_password": password, "repeated": password, "csrfmiddlewaretoken": cookies["csrftoken"]}
        self.cookies = self.page(path, "POST", cookies=cookies, data=form).cookies.get_dict()

    def _full_run(self) -> str | None:
        run = self.api("GET", "/admin/evaluation/latest").json()
        return run["run_id"] if run.get("metrics", {}).get("recall_at_5") == 1 else None


@dataclass(frozen=True)
class Action:
    name: str
    weight: int
    send: Callable[[Site, Site, int], Response]
    """Takes the tenant, another tenant and a random number."""
    status: int = 200


def reading(path: str, weight: int) -> Action:
    return Action(f"GET {path}", weight, lambda site, other, n: site.api("GET", path))


def browsing(path: str, weight: int) -> Action:
    return Action(f"page {path}", weight, lambda site, other, n: site.page(path))


def editing(site: Site, other: Site, n: int) -> Response:
    return site.api(
        "PATCH", f"{PRODUCT}/questions/q{n % DOCUMENTS}", json={"tags": [f"{site.mark}-{n % 100}"]}
    )


def searching(site: Site, other: Site, n: int) -> Response:
    return site.api("POST", f"{PRODUCT}/search", json={"question": f"Topic {n % DOCUMENTS} of {other.mark}"})


ACTIONS = [
    reading("products", 15),
    reading("users/1", 15),
    reading("audit?action=user", 5),
    reading(f"{PRODUCT}/questions", 10),
    reading(f"{PRODUCT}/questions.csv", 5),
    browsing("/api/v1/me", 15),
    browsing("/admin/documents/1/", 2),
    browsing("/admin/users/", 2),
    Action("results", 5, lambda site, other, n: site.api("GET", f"runs/{site.run_id}/results")),
    Action("edit a question", 5, editing),
    Action("search, in a worker", 5, searching),
    Action("upload, then a run", 2, lambda site, other, n: site.upload(n % DOCUMENTS), 202),
    Action("another's run", 4, lambda site, other, n: site.api("GET", f"runs/{other.run_id}"), 404),
    Action("another's token", 5, lambda site, other, n: site.api("GET", "me", token=other.tenant.token), 401),
    Action("another's cookie", 5, lambda site, other, n: site.page("/api/v1/me", cookies=other.cookies), 401),
]


def try_once(sites: list[Site], seed: str) -> tuple[str, str]:
    chance = random.Random(seed)
    site, other = chance.sample(sites, 2)
    [action] = chance.choices(ACTIONS, [action.weight for action in ACTIONS])
    reply = action.send(site, other, chance.randrange(10**6))
    marks = set(MARK.findall(reply.text))
    if marks - {site.mark} or (reply.ok and action.status >= 400):
        return action.name, "LEAK"
    if reply.status_code != action.status:
        return action.name, f"status {reply.status_code}"
    return action.name, "own mark missing" if action.status == 200 and not marks else "ok"


def print_database_findings() -> None:
    """Runs in the service's shell: waits for the jobs, then reads the marks in every tenant's tables."""
    from django.db import connection
    from django.db.models.functions import Now

    from tenants.models import Job, Tenant

    wait_for(lambda: not Job.objects.filter(due_at__lte=Now()).exists(), 600, "the jobs to end")
    tables, leaks = 0, []
    with connection.cursor() as cursor:
        for tenant in Tenant.objects.all():
            cursor.execute("SELECT tablename FROM pg_tables WHERE schemaname = %s", [tenant.schema_name])
            for (table,) in cursor.fetchall():
                cursor.execute(f'SELECT entry::text FROM "{tenant.schema_name}"."{table}" entry')
                tables += 1
                if set(MARK.findall(str(cursor.fetchall()))) - {tenant.slug}:
                    leaks.append(f"{tenant.slug}.{table}")
        # Opening a tenant is all that AVS-IT's own log may hold.
        cursor.execute("SELECT action FROM public.accounts_auditentry WHERE action <> 'tenant.create'")
        leaks += [f"public: {action}" for (action,) in cursor.fetchall()]
        cursor.execute("SELECT last_value FROM tenants_job_id_seq")
        print(json.dumps({"jobs": cursor.fetchone()[0], "tables": tables, "leaks": leaks}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in [("requests", 50_000), ("tenants", 4), ("clients", 16), ("seed", 0)]:
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="avs-isolation-") as folder:
        # Run as root, PostgreSQL is another user, who has to reach its folder.
        Path(folder).chmod(0o711)
        with Service(Path(folder) / "home", AVS_LOG_LEVEL="ERROR") as service:
            sites = [Site(service, number) for number in range(options.tenants)]
            started = time.monotonic()
            with ThreadPoolExecutor(options.clients) as pool:
                seeds = (f"{options.seed} {number}" for number in range(options.requests))
                outcomes = Counter(pool.map(lambda seed: try_once(sites, seed), seeds))
            seconds = time.monotonic() - started
            program = "import benchmarks.isolation as i; i.print_database_findings()"
            found = json.loads(service.command("shell", "--no-imports", "-c", program).splitlines()[-1])
            if log := "\n".join(line for line in service.output().splitlines() if "ERROR" in line)[:3000]:
                print(log)
    for (name, outcome), count in sorted(outcomes.items()):
        print(f"{count:7}  {name:36} {outcome}")
    wrong = sum(count for (_name, outcome), count in outcomes.items() if outcome != "ok")
    print(
        f"{options.requests} requests in {seconds:.0f} s, {found['jobs']} jobs, {len(sites)} tenants: "
        f"{wrong} wrong replies, and {len(found['leaks'])} of {found['tables']} tables with another's rows.",
        *found["leaks"],
    )
    raise SystemExit(bool(wrong or found["leaks"]))


if __name__ == "__main__":
    main()
