"""A generated tenant of a given size, and a light client for it."""

import http.client
import json
import random
import time
from pathlib import Path
from typing import Any

from benchmarks.customer import Customer
from benchmarks.datasets import question
from tests.service import Service, wait_for

KEYWORDS = {"retriever": "bm25", "ranker": None}


def start_service(home: Path) -> Service:
    return Service(home, DJANGO_SETTINGS_MODULE="benchmarks.serving.settings")


def generated(documents: int, seed: int = 0) -> tuple[dict[str, str], list[dict[str, Any]]]:
    """Documents of ten paragraphs, and one question on each. A fifth of the questions find nothing."""
    draw = random.Random(seed)
    words = ["".join(draw.choices("bdfgklmnprstaeiou", k=draw.randint(3, 9))) for _ in range(20_000)]

    def sentence() -> str:
        return " ".join(draw.choices(words, k=12)).capitalize() + "."

    texts, questions = {}, []
    for number in range(documents):
        name, quote = f"document-{number:05}.md", sentence()
        paragraphs = [" ".join(sentence() for _ in range(5)) for _ in range(10)]
        texts[name] = "\n\n".join([f"{quote} {paragraphs[0]}", *paragraphs[1:]])
        asked = " ".join((quote if number % 5 else sentence()).split()[:8]) + "?"
        questions.append(question(f"q{number}", asked, name, quote) | {"tags": [f"topic-{number % 12}"]})
    return texts, questions


class Site:
    """`size` documents and questions, an experiment, an alert and `runs` live runs, of which two are real."""

    def __init__(self, service: Service, slug: str, size: int, runs: int) -> None:
        self.service, self.slug = service, slug
        self.customer = customer = Customer(service, slug, "en")
        self.texts, self.questions = generated(size)
        if not customer.call("GET", "products/data/experiments")["count"]:
            self._fill(customer)
        self.result_count = size * runs
        prepared = self.inside("prepare", runs)
        self.paths: dict[str, str] = prepared["paths"]
        self._cookie = f"sessionid={prepared['session']}"
        self._token = (service.home / f"benchmark-token-{slug}").read_text()

    def _fill(self, customer: Customer) -> None:
        customer.add_pipeline("words", KEYWORDS, live=True)
        customer.upload(self.texts)
        customer.import_questions(self.questions)
        customer.run()
        customer.upload_and_run("new.md", "\n\n".join(each["question"] for each in self.questions[:20]))
        customer.call("GET", "products/data/graders")
        grid = {"grid": {"words": [50, 100]}}
        address = (
            f"products/data/experiments/{customer.call('POST', 'products/data/experiments', json=grid)['id']}"
        )
        wait_for(lambda: customer.call("GET", address)["status"] == "completed", 900, "the experiment")

    def inside(self, function: str, *arguments: object) -> Any:
        code = f"from benchmarks.serving import inside; inside.{function}(*{(self.slug, *arguments)!r})"
        return json.loads(self.service.command("shell", "-v0", "-c", code))

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.service.port)

    def get(self, connection: http.client.HTTPConnection, path: str) -> tuple[int, float]:
        """The status, and the seconds until the whole reply has arrived."""
        is_page = path.startswith("/admin/") and not path.startswith("/admin/evaluation/")
        login = {"Cookie": self._cookie} if is_page else {"Authorization": f"Bearer {self._token}"}
        started = time.perf_counter()
        connection.request("GET", path, headers={"Host": f"{self.slug}.localhost", **login})
        reply = connection.getresponse()
        reply.read()
        return reply.status, time.perf_counter() - started
