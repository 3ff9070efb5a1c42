"""A tenant that keeps uploading and grading, and remembers what the service accepted."""

import json
import random
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import requests

from tests.fixtures.claude import KEY
from tests.service import ENDED, ServedTenant

QUESTIONS = 40
PRODUCT = "products/drill"


class Receiver(ThreadingHTTPServer):
    """A webhook that answers slowly, so that kills land inside deliveries."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Webhook)
        self.alerts: list[tuple[str, int]] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A sender that is killed hangs up."""


class _Webhook(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["data"]
        self.server.alerts.append((event["tenant"], event["alert_id"]))
        time.sleep(0.5)
        self.send_response(204)
        self.end_headers()

    def log_message(self, *args: Any) -> None:
        pass


class Workload:
    def __init__(self, tenant: ServedTenant, receiver: Receiver, chance: random.Random) -> None:
        self.tenant, self.receiver, self.chance = tenant, receiver, chance
        self.accepted_documents: set[str] = set()
        self.accepted_runs: set[str] = set()
        self.ended_runs = self._uploads = self._upload_id = 0
        self._set_up()

    def call(self, method: str, path: str, **options: Any) -> Any:
        reply = self.tenant.api(method, path, **options)
        if not reply.ok:
            raise requests.HTTPError(f"{method} {path}: {reply.status_code} {reply.text[:300]}")
        return reply.json()

    def listing(self, path: str) -> list[Any]:
        rows: list[Any] = []
        while True:
            page = self.call("GET", path, params={"limit": 100, "offset": len(rows)})
            rows += page["results"]
            if not page["next"]:
                return rows

    def work_until(self, finished: threading.Event) -> None:
        while not finished.wait(self.chance.uniform(0.5, 4)):
            # A refusal promises nothing, so only what was accepted is remembered.
            with suppress(requests.RequestException):
                runs = self.call("GET", "runs", params={"limit": 20})
                self.ended_runs = runs["count"] - sum(run["status"] not in ENDED for run in runs["results"])
                # Runs wait for uploads, so an endless stream of them would leave no run to disturb.
                if (
                    self._upload_id
                    and not self.call("GET", f"{PRODUCT}/uploads/{self._upload_id}")["finished"]
                ):
                    continue
                if self.chance.random() < 0.6:
                    self._upload(is_harmful=self.chance.random() < 0.5)
                else:
                    run = self.call("POST", "/admin/evaluation/run", json={"include_generation": True})
                    self.accepted_runs.add(run["run_id"])

    def _upload(self, *, is_harmful: bool) -> None:
        """A new note, and a handbook that has lost or regained its facts, which changes the alert."""
        self._uploads += 1
        note = f"note-{self._uploads}.txt"
        facts = [
            f"Article part{number} is sold out." if is_harmful else _fact(number)
            for number in range(QUESTIONS)
        ]
        files = [(note, f"Note {self._uploads} is about no article.")]
        files += [(f"article-{number}.txt", fact) for number, fact in enumerate(facts)]
        upload = self.call("POST", f"{PRODUCT}/documents", files=[("file", file) for file in files])
        self._upload_id = upload["id"]
        self.accepted_documents.add(note)

    def _set_up(self) -> None:
        grant = f"Tenant.objects.filter(slug={self.tenant.slug!r}).update(granted_hosts=['127.0.0.1'])"
        self.tenant.service.command("shell", "--command", grant)
        self.call("PATCH", "settings", json={"anthropic_api_key": KEY, "eval_monthly_budget": 10_000})
        self.call("POST", "products", json={"slug": "drill", "name": "Drill", "language": "en"})
        self.call("POST", f"{PRODUCT}/pipelines", json={"slug": "words", "retriever": "bm25", "ranker": None})
        self.call("POST", f"{PRODUCT}/pipelines/words/promote", json={"force": True})
        url = f"http://127.0.0.1:{self.receiver.server_port}/"
        self.call("POST", "channels", json={"name": "Drill", "kind": "webhook", "url": url})
        for number in range(QUESTIONS):
            question = {"question": f"What does part{number} cost?", "evidence": [{"quote": _fact(number)}]}
            self.call("POST", f"{PRODUCT}/questions", json=question)
        self._upload(is_harmful=False)


def _fact(number: int) -> str:
    return f"Article part{number} costs {number + 10} euros, with delivery included."
