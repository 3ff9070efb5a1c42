"""A real `avs-eval serve`, driven from outside as its users drive it."""

import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests

ROOT = Path(__file__).parents[1]
AVS_EVAL = [sys.executable, "-m", "config"]
ENDED = {"completed", "failed", "cancelled"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120, what=None):
    """Return the first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what or condition}")
        time.sleep(0.1)
    return value


def clean_environment(home, **variables):
    """What a user's shell holds: nothing of the database and secrets of the calling process."""
    ours = ("AVS_", "ANTHROPIC_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PROMETHEUS_")
    kept = {k: v for k, v in os.environ.items() if k == "AVS_CACHE" or not k.startswith(ours)}
    return kept | {"AVS_HOME": str(home), "PYTHONPATH": str(ROOT)} | variables


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@dataclass
class ServedTenant:
    service: "Service"
    slug: str
    email: str
    token: str
    invitation: str

    @property
    def host(self):
        return f"{self.slug}.localhost"

    @property
    def url(self):
        return f"http://{self.host}:{self.service.port}"

    def api(self, method, path, *, token=None, headers=None, **options):
        """A path without a leading slash is taken under /api/v1/. Options are those of requests."""
        headers = {"Authorization": f"Bearer {token or self.token}"} | (headers or {})
        path = path if path.startswith("/") else f"/api/v1/{path}"
        return self.service.request(method, path, host=self.host, headers=headers, **options)

    def add_token(self, role):
        return self.service.command("add_token", self.slug, "--role", role).strip()

    def wait_for_run(self, run_id, seconds=300):
        def ended():
            run = self.api("GET", f"/admin/evaluation/status/{run_id}").json()
            return run["status"] in ENDED and run

        return wait_for(ended, seconds, f"run {run_id}")

    def accept_invitation(self, page):
        """Set a password in the browser, which signs the admin in. Returns the password."""
        password = secrets.token_urlsafe()
        page.goto(self.invitation)
        for field in page.locator("input[type=password]").all():
            field.fill(password)
        with page.expect_navigation():
            page.locator("input[type=password]").last.press("Enter")
        return password


class Service:
    def __init__(self, home, *arguments, program=AVS_EVAL, **variables):
        self.home = Path(home)
        self.arguments = arguments
        self.program = program
        self.port = free_port()
        self.metrics_token = secrets.token_urlsafe()
        # Claude requests go here. A test that wants replies starts its own mock on this port.
        self.claude_port = free_port()
        defaults = {
            "AVS_METRICS_TOKEN": self.metrics_token,
            "AVS_WARM_UP": "0",
            "AVS_OUTBOUND_ALLOW": "127.0.0.1/32",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.claude_port}",
        }
        self.environment = clean_environment(home, **defaults | variables)
        self.log = self.home.with_name(f"{self.home.name}.log")
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.program, "serve", "--port", str(self.port), *self.arguments],
                cwd=self.home.parent,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

        def has_started():
            assert self.process.poll() is None, self.output()
            return "Press Ctrl-C" in self.output()

        wait_for(has_started, 600, "serve to start")

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(120)

    def output(self):
        return self.log.read_text()

    def processes(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def command(self, *arguments):
        """Run `avs-eval` beside the service, and return its standard output."""
        done = subprocess.run(
            [*self.program, *map(str, arguments)],
            cwd=self.home.parent,
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def request(self, method, path, *, host="localhost", headers=None, timeout=120, **options):
        return requests.request(
            method,
            f"http://127.0.0.1:{self.port}{path}",
            headers={"Host": f"{host}:{self.port}"} | (headers or {}),
            timeout=timeout,
            **{"allow_redirects": False} | options,
        )

    def metrics(self):
        headers = {"Authorization": f"Bearer {self.metrics_token}"}
        return self.request("GET", "/metrics", headers=headers).text

    def new_tenant(self, slug=None):
        slug = slug or f"t{secrets.token_hex(4)}"
        email = f"admin@{slug}.example"
        printed = self.command("add_tenant", slug, "--admin", email)
        token = self.command("add_token", slug, "--role", "avs-admin").strip()
        return ServedTenant(self, slug, email, token, re.search(r"https?://\S+", printed).group())
