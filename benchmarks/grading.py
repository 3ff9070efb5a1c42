"""Grading through the running service, beside the same calls made one at a time.

    python -m benchmarks.grading

Claude is a local server that takes one second for each call.
"""

import argparse
import tempfile
import time
from pathlib import Path

import anthropic

from benchmarks.customer import Customer
from tests.fixtures.claude import KEY, ClaudeServer
from tests.service import ENDED, Service, wait_for

PASSAGE = "Die Lieferung kostet 4,90 € und dauert drei Werktage. " * 12


def grade(customer: Customer, answers: list[str]) -> float:
    """The seconds from the request to `completed`."""
    retrieved = [{"document": f"{rank}.md", "text": f"{rank}. {PASSAGE}"} for rank in range(10)]
    results = [
        {"question_id": f"q{number}", "retrieved": retrieved, "answer": answer}
        for number, answer in enumerate(answers)
    ]
    started = time.perf_counter()
    body = {"pipeline": "outside", "results": results, "include_generation": True}
    run_id = customer.call("POST", "products/data/submissions", json=body)["run_id"]
    address = f"/admin/evaluation/status/{run_id}"
    wait_for(lambda: customer.call("GET", address)["status"] in ENDED, 3600)
    seconds = time.perf_counter() - started
    run = customer.call("GET", address)
    if run["grading_error"] or run["grader_metrics"]["faithfulness"]["judged"] != len(answers):
        raise SystemExit(f"Grading did not finish: {run}")
    return seconds


def one_at_a_time(claude: ClaudeServer, count: int) -> float:
    """The mean seconds of the service's last requests, sent again in a plain loop."""
    bodies = [call.body for call in claude.calls[-count:]]
    with anthropic.Anthropic(api_key=KEY, base_url=claude.url) as client:
        client.messages.create(**bodies[0])
        started = time.perf_counter()
        for body in bodies:
            client.messages.create(**body)
        return (time.perf_counter() - started) / len(bodies)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=100)
    parser.add_argument("--serial-calls", type=int, default=20, help="timed one at a time, then scaled up")
    options = parser.parse_args()
    with (
        ClaudeServer(delay=1) as claude,
        tempfile.TemporaryDirectory() as scratch,
        Service(Path(scratch, "home"), ANTHROPIC_BASE_URL=claude.url) as service,
    ):
        customer = Customer(service, "grading", "de")
        customer.call("PATCH", "settings", json={"anthropic_api_key": KEY})
        customer.import_questions(
            {
                "id": f"q{number}",
                "question": f"Was kostet Lieferung {number}?",
                "evidence": [{"document": "0.md"}],
            }
            for number in range(options.answers)
        )
        answers = [f"Lieferung {number} kostet 4,90 €." for number in range(options.answers)]
        first, calls = grade(customer, answers), len(claude.calls)
        again, repeated = grade(customer, answers), len(claude.calls) - calls
        serial = one_at_a_time(claude, options.serial_calls) * calls
    print(f"One call at a time: {serial:.1f} s for {calls} calls")
    print(f"First grading: {first:.1f} s, {serial / first:.1f}x")
    print(f"The same again: {again:.1f} s, {repeated} calls")


if __name__ == "__main__":
    main()
