"""A tenant of a running service, used through its HTTP API alone."""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tests.service import ENDED, ServedTenant, Service

Json = dict[str, Any]


class Customer:
    """Has one product. Runs start by themselves only within `upload_and_run`."""

    def __init__(self, service: Service, slug: str, language: str) -> None:
        """A tenant that an earlier start left in the service's home is taken over."""
        self.slug = slug
        kept = service.home / f"benchmark-token-{slug}"
        if not kept.exists():
            token = service.new_tenant(slug).token
            kept.touch(0o600)
            kept.write_text(token)
        self._tenant = ServedTenant(service, slug, "", kept.read_text(), "")
        self.call("PATCH", "settings", json={"eval_auto_after_upload": False})
        if not self.call("GET", "products")["count"]:
            self.call("POST", "products", json={"slug": "data", "name": slug, "language": language})
        for run in self.call("GET", "runs")["results"]:
            if run["status"] not in ENDED:
                self._tenant.api("POST", f"runs/{run['run_id']}/cancel")

    def call(self, method: str, path: str, **options: Any) -> Any:
        reply = self._tenant.api(method, path, timeout=900, **options)
        if not reply.ok:
            raise SystemExit(f"{method} {path}: {reply.status_code} {reply.text[:1000]}")
        return reply.json() if reply.content else None

    def upload(self, documents: Mapping[str, str]) -> Json:
        lines = _lines({"_id": name, "text": text} for name, text in documents.items())
        return self.upload_file("corpus.jsonl", lines)

    def upload_file(self, name: str, content: bytes) -> Json:
        address = f"products/data/uploads/{self._send(name, content)['id']}"
        upload = _poll(lambda: self.call("GET", address), lambda upload: upload["finished"])
        if upload["failed"]:
            raise SystemExit(f"The upload failed: {upload['failures']}")
        return upload

    def import_questions(self, questions: Iterable[Json]) -> None:
        self.import_files(file=("questions.jsonl", _lines(questions)))

    def import_files(self, **files: tuple[str, bytes]) -> None:
        self.call("POST", "products/data/questions/import", files=files)

    def add_pipeline(self, slug: str, settings: Json, *, live: bool = False) -> None:
        if not self._tenant.api("GET", f"products/data/pipelines/{slug}").ok:
            self.call("POST", "products/data/pipelines", json={"slug": slug, **settings})
        if live:
            self.call("POST", f"products/data/pipelines/{slug}/promote", json={"force": True})

    def run(self, pipeline: str | None = None) -> Json:
        return self._completed(self.call("POST", "/admin/evaluation/run", json={"pipeline": pipeline}))

    def upload_and_run(self, name: str, text: str) -> tuple[Json, float]:
        """The run that follows the upload by itself, and the seconds from the upload to its end."""
        self.call("PATCH", "settings", json={"eval_auto_after_upload": True})
        before = self._newest_run()
        started = time.perf_counter()
        self._send(name, text.encode())
        run = self._completed(_poll(self._newest_run, lambda run: run["run_id"] != before["run_id"]))
        seconds = time.perf_counter() - started
        if run["corpus_version"] != before["corpus_version"] + 1:
            raise SystemExit("The run that followed the upload did not cover it.")
        self.call("PATCH", "settings", json={"eval_auto_after_upload": False})
        return run, seconds

    def results(self, run: Json) -> list[Json]:
        address = f"runs/{run['run_id']}/results"
        return [
            result
            for offset in range(0, run["question_count"], 500)
            for result in self.call("GET", address, params={"limit": 500, "offset": offset})["results"]
        ]

    def _send(self, name: str, content: bytes) -> Any:
        return self.call("POST", "products/data/documents", files={"file": (name, content)})

    def _newest_run(self) -> Any:
        return self.call("GET", "runs", params={"limit": 1})["results"][0]

    def _completed(self, run: Json) -> Json:
        address = f"/admin/evaluation/status/{run['run_id']}"
        run = _poll(lambda: self.call("GET", address), lambda run: run["status"] in ENDED)
        if run["status"] != "completed":
            raise SystemExit(f"The run ended as {run['status']}: {run['error']}")
        return run


def _poll(ask: Callable[[], Json], is_final: Callable[[Json], bool]) -> Json:
    """Asks ever more rarely, so that the asking takes little from the work that it times."""
    started = time.monotonic()
    while not is_final(reply := ask()):
        time.sleep(min(max((time.monotonic() - started) / 150, 0.025), 2))
    return reply


def _lines(entries: Iterable[Json]) -> bytes:
    return "\n".join(json.dumps(entry, ensure_ascii=False) for entry in entries).encode()
