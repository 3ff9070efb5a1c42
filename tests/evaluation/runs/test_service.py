"""What only real processes can show: a race for the slot, a tenant with slow jobs, and a worker that dies."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier, Event, Thread

import psutil
import pytest

from tests.evaluation.runs.handbook import DOCUMENTS
from tests.fixtures.peer import Peer
from tests.service import is_alive, wait_for

PRODUCT = "products/handbook"
QUESTIONS = 30


@pytest.fixture(scope="module")
def customer(service):
    customer = service.new_tenant()

    def call(method, path, **options):
        reply = customer.api(method, path, **options)
        assert reply.ok, reply.text
        return reply.json()

    call("PATCH", "settings", json={"eval_auto_after_upload": False})
    call("POST", "products", json={"slug": "handbook", "name": "Handbook", "language": "de"})
    call("POST", f"{PRODUCT}/pipelines", json={"slug": "words", "retriever": "bm25", "ranker": None})
    call("POST", f"{PRODUCT}/documents", files=[("file", each) for each in DOCUMENTS.items()])
    for i in range(QUESTIONS):
        question = {"question": f"Was kostet der Basistarif {i}?", "evidence": [{"document": "preise.md"}]}
        call("POST", f"{PRODUCT}/questions", json=question)
    return customer


def start(customer):
    return customer.api("POST", "/admin/evaluation/run", json={"pipeline": "words"})


def run_workers(service):
    def find():
        with suppress(psutil.NoSuchProcess):
            return [p for p in service.processes() if is_alive(p) and "--queues=live,bulk" in p.cmdline()]

    return wait_for(find)


def test_of_twenty_racing_starts_one_wins(service, customer):
    barrier = Barrier(20)

    def race(_):
        barrier.wait()
        return start(customer)

    # A run that ended in mid-race would rightly let a second one start.
    workers = run_workers(service)
    try:
        for worker in workers:
            worker.suspend()
        with ThreadPoolExecutor(20) as pool:
            replies = list(pool.map(race, range(20)))
    finally:
        for worker in workers:
            worker.resume()
    assert sorted(reply.status_code for reply in replies) == [202] + [409] * 19
    (run_id,) = {reply.json()["run_id"] for reply in replies}
    assert customer.api("POST", f"runs/{run_id}/cancel").status_code in (200, 409)


def test_a_tenant_whose_receiver_hangs_leaves_a_process_to_the_others(service, customer):
    slow, released = service.new_tenant(), Event()
    with Peer() as peer:
        peer.reply = lambda body: released.wait(60) and 204
        Thread(target=peer.serve_forever, args=[0.01], daemon=True).start()
        hosts = [f"127.0.0.1:{peer.server_port}"]
        service.command(
            "shell", "--command", f"Tenant.objects.filter(slug={slow.slug!r}).update(granted_hosts={hosts})"
        )
        try:
            # As many as the `io` worker has processes.
            for name in "abc":
                channel = slow.api(
                    "POST", "channels", json={"name": name, "kind": "webhook", "url": peer.url}
                )
                slow.api("POST", f"channels/{channel.json()['id']}/deliveries").raise_for_status()
            wait_for(lambda: peer.received)
            upload = customer.api("POST", f"{PRODUCT}/documents", files={"file": ("neu.md", "Neu.")}).json()
            wait_for(lambda: customer.api("GET", f"{PRODUCT}/uploads/{upload['id']}").json()["finished"])
            assert len(peer.received) < 3
            released.set()
            wait_for(lambda: len(peer.received) == 3)
        finally:
            released.set()
            peer.shutdown()


def test_a_run_survives_its_worker(service, customer):
    def kill():
        for worker in run_workers(service):
            with suppress(psutil.NoSuchProcess):
                worker.kill()

    def status():
        return customer.api("GET", f"/admin/evaluation/status/{run_id}").json()["status"]

    # A new worker takes seconds to load its libraries, which is time enough to catch it in the run.
    kill()
    run_id = start(customer).json()["run_id"]
    wait_for(lambda: status() != "queued")
    kill()
    assert status() == "running"
    run = customer.wait_for_run(run_id)
    assert (run["status"], run["metrics"]["mrr"]) == ("completed", 1)
    assert customer.api("GET", f"runs/{run_id}/results").json()["count"] == QUESTIONS
    assert customer.wait_for_run(start(customer).json()["run_id"])["status"] == "completed"
