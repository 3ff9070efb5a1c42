"""Waiting and retrying, against a server on loopback that gives scripted replies."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from avs_eval_client import waiting
from avs_eval_client.errors import ClientError
from avs_eval_client.service import Service

BUSY = (409, {"detail": "Another evaluation is running.", "run_id": "other"})
STARTED = (202, {"run_id": "ours"})
RUNNING = (200, {"status": "running", "progress": {"done": 1, "total": 2}})


class Scripted(BaseHTTPRequestHandler):
    """Gives the replies in order, and the last one from then on."""

    def reply(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.paths.append(self.path)
        status, body = self.server.replies[min(len(self.server.paths), len(self.server.replies)) - 1]
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = reply

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.paths = []
        server.client = Service(f"http://acme.localhost:{server.server_port}", "token")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_busy_slot_and_a_rate_limit_are_waited_out(server, capsys):
    server.replies = [BUSY, BUSY, (429, {}), STARTED]
    assert waiting.start_when_free(server.client, {}, 30) == {"run_id": "ours"}
    assert capsys.readouterr().err == "waiting for run other to end\n"


def test_the_wait_for_the_slot_ends(server):
    server.replies = [BUSY]
    with pytest.raises(ClientError, match="still active"):
        waiting.start_when_free(server.client, {}, 0.05)


@pytest.mark.parametrize("status", [409, 503])
def test_a_start_that_waiting_cannot_help_is_not_repeated(server, status):
    server.replies = [(status, {"detail": "Not now."})]
    with pytest.raises(ClientError, match="Not now"):
        waiting.start_when_free(server.client, {}, 30)
    assert len(server.paths) == 1


def test_polling_survives_a_restart_of_the_service(server):
    server.replies = [RUNNING, (502, {}), (200, RUNNING[1] | {"status": "completed"})]
    assert waiting.follow(server.client, "ours", 30)["status"] == "completed"


def test_a_run_that_is_given_up_is_cancelled(server):
    server.replies = [RUNNING]
    with pytest.raises(ClientError, match="did not end"):
        waiting.follow(server.client, "ours", 0.05)
    assert server.paths[-1] == "/api/v1/runs/ours/cancel"
