"""`avs-eval serve` and the commands beside it, from outside."""

import socket
import subprocess

import psutil
import pytest
import requests

from tests.service import AVS_EVAL, Service, clean_environment, is_alive, wait_for


def run(home, *arguments, **variables):
    return subprocess.run(
        [*AVS_EVAL, *arguments], env=clean_environment(home, **variables), capture_output=True, text=True
    )


def child(service, word):
    children = filter(is_alive, psutil.Process(service.process.pid).children())
    return next((process for process in children if word in process.cmdline()), None)


def is_healthy(service):
    try:
        return service.request("GET", "/healthz").status_code == 200
    except requests.ConnectionError:
        return False


def test_data_outlives_crashes_and_no_process_outlives_serve(tmp_path):
    service = Service(tmp_path / "home")
    tenant = service.new_tenant()  # before any `serve`, on a database that does not exist yet
    with service:
        product = {"slug": "kept", "name": "Kept", "language": "de"}
        assert tenant.api("POST", "products", json=product).status_code == 201

        for word in ("web", "scheduler", "--queues=io", "postgres"):
            child(service, word).kill()
        wait_for(
            lambda: all(child(service, word) for word in ("web", "scheduler", "--queues=io", "postgres"))
        )
        wait_for(lambda: is_healthy(service))
        assert tenant.api("GET", "products/kept").status_code == 200

        everything = service.processes()
        service.process.kill()
        service.process.wait()
        wait_for(lambda: not any(map(is_alive, everything)), what="the children to end")

        service.start()
        assert tenant.api("GET", "products/kept").json()["name"] == "Kept"
        everything = service.processes()
        service.stop()

    assert service.process.returncode == 0
    assert [process for process in everything if is_alive(process)] == []
    assert "Traceback" not in service.output()


def test_a_command_beside_serve_prints_its_port_and_leaves_it_running(service):
    tenant = service.new_tenant()

    assert tenant.invitation.startswith(f"http://{tenant.slug}.localhost:{service.port}/")
    assert tenant.api("GET", "products").status_code == 200


def test_a_body_of_unstated_length_is_read(service):
    body = iter([b'{"slug": "piecewise", ', b'"name": "Piecewise", "language": "en"}'])
    reply = service.new_tenant().api(
        "POST", "products", data=body, headers={"Content-Type": "application/json"}
    )

    assert (reply.status_code, reply.json()["slug"]) == (201, "piecewise")


def test_only_the_web_server_listens_and_only_on_loopback(service):
    listening = {
        connection.laddr
        for process in filter(is_alive, service.processes())
        for connection in process.net_connections("inet")
        if connection.status == psutil.CONN_LISTEN
    }

    assert listening == {("127.0.0.1", service.port)}


def test_a_taken_port_is_named_before_anything_starts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = run(tmp_path / "home", "serve", "--port", str(port))

    assert refused.returncode == 1
    assert f"Cannot listen on port {port}" in refused.stderr
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [([], "add_tenant"), (["backup", "--help"], "--tenant"), (["help", "serve"], "--demo")],
)
def test_help_starts_no_service(tmp_path, arguments, shown):
    assert shown in run(tmp_path / "home", *arguments).stdout
    assert not (tmp_path / "home").exists()


def test_an_unreachable_database_is_a_message(tmp_path):
    outside = {"DATABASE_URL": f"postgresql:///avs?host={tmp_path}", "REDIS_URL": f"unix://{tmp_path}/none"}
    refused = run(tmp_path / "home", "migrate", **outside)

    assert refused.stderr.startswith("avs-eval: The database cannot be reached")
