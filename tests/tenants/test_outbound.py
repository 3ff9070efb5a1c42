"""The guarded client, with a fake resolver and servers that the tests start on loopback."""

import gzip
import json
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.exceptions import ValidationError

from tenants import outbound
from tenants.outbound import Client, OutboundError

GRANTED = Client(frozenset({"bot.test", "other.test"}))
CANNED = {
    "/redirect": b"HTTP/1.0 307 Moved\r\nLocation: /elsewhere\r\n\r\n",
    "/busy": b"HTTP/1.0 429 Busy\r\nRetry-After: 7\r\n\r\n",
    "/forbidden": b"HTTP/1.0 403 No\r\nRetry-After: soon\r\n\r\n",
    "/large": b"HTTP/1.0 200 OK\r\n\r\n" + b"x" * 5000,
    "/packed": b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(b"x" * 10**6),
    "/short": b"HTTP/1.0 200 OK\r\nContent-Length: 100\r\n\r\nhalf",
    "/garbage": b"not HTTP\r\n",
    "/slow-headers": b"HTTP/1.0 200 OK\r\nX-Slow: ",
    "/slow-body": b"HTTP/1.0 200 OK\r\n\r\n",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        echo = json.dumps({"headers": dict(self.headers), "body": body}).encode()
        with suppress(OSError):
            self.wfile.write(CANNED.get(self.path, b"HTTP/1.0 200 OK\r\n\r\n" + echo))
            while self.path.startswith("/slow") and not self.server.done.wait(0.02):
                self.wfile.write(b"x")

    do_POST = do_GET


@pytest.fixture(autouse=True)
def lookups(monkeypatch, settings):
    settings.AVS_OUTBOUND_ALLOW = ["127.0.0.1/32"]
    asked = []
    monkeypatch.setattr(outbound, "resolve", lambda host: asked.append(host) or ["127.0.0.1"])
    return asked


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.done = [], threading.Event()
        server.url = f"http://bot.test:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.done.set()
        server.shutdown()


def failure(url, client=GRANTED, **options):
    with pytest.raises(OutboundError) as caught:
        client.request("GET", url, **options).raise_for_status().json()
    return caught.value


def test_the_request_goes_to_the_address_that_was_checked(server, lookups):
    reply = GRANTED.request("POST", f"{server.url}/ä?q=1", json={"q": "ğ"}, headers={"X-Key": "k"})
    seen = reply.raise_for_status().json()
    assert lookups == ["bot.test"]
    assert server.paths == ["/%C3%A4?q=1"]
    assert seen["headers"]["Host"] == f"bot.test:{server.server_port}"
    assert (seen["headers"]["X-Key"], json.loads(seen["body"])) == ("k", {"q": "ğ"})


def test_a_host_granted_to_another_tenant_is_never_contacted(server):
    error = failure(server.url, Client(frozenset({"other.test"})))
    assert "private network" in str(error.message)
    assert not error.retryable
    assert server.paths == []


def test_a_grant_is_void_outside_the_installations_networks(server, settings):
    settings.AVS_OUTBOUND_ALLOW = []
    assert "private network" in str(failure(server.url).message)
    assert server.paths == []


def test_every_request_is_checked_anew(server, settings):
    assert GRANTED.request("GET", server.url).status == 200
    settings.AVS_OUTBOUND_ALLOW = []
    assert "private network" in str(failure(server.url).message)


def test_proxy_variables_are_ignored(server, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
    GRANTED.request("GET", f"{server.url}/direct")
    assert server.paths == ["/direct"]  # A proxy would have been sent the whole URL.


@pytest.mark.parametrize(
    ("path", "words", "retryable"),
    [
        ("/redirect", "redirects", False),
        ("/busy", "status 429", True),
        ("/forbidden", "status 403", False),
        ("/large", "larger than 4 kB", False),
        ("/packed", "larger than 4 kB", False),
        ("/short", "broke off", True),
        ("/garbage", "unreadable", True),
    ],
)
def test_a_bad_reply_names_its_cause_and_not_the_path(server, path, words, retryable):
    error = failure(server.url + path, max_bytes=4096)
    assert words in str(error.message)
    assert path not in str(error.message)
    assert error.retryable is retryable
    assert error.retry_after == (7 if path == "/busy" else None)
    assert server.paths == [path]


def test_a_reply_that_is_not_json(server):
    assert "not JSON" in str(failure(f"{server.url}/large").message)


@pytest.mark.parametrize("path", ["/slow-headers", "/slow-body"])
def test_a_server_that_drips_is_cut_off(server, path):
    assert "did not answer" in str(failure(server.url + path, seconds=0.2).message)


def test_a_resolver_that_hangs_is_left_behind(server, monkeypatch):
    monkeypatch.setattr(outbound, "resolve", lambda host: server.done.wait() and [])
    assert "did not answer" in str(failure(server.url, seconds=0.05).message)


def test_an_unknown_host(monkeypatch):
    def unknown(host):
        raise socket.gaierror

    monkeypatch.setattr(outbound, "resolve", unknown)
    assert "not found" in str(failure("http://bot.test").message)


def test_a_closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        error = failure(f"http://bot.test:{reserved.getsockname()[1]}")
    assert "did not accept" in str(error.message)


def test_threads_share_a_client_without_the_database(server):
    def ask(number):
        return GRANTED.request("POST", server.url, json=number).json()["body"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(12))) == [str(number) for number in range(12)]


def test_the_certificate_must_be_trusted_and_name_the_host(server, tmp_path, monkeypatch):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=bot.test")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("bot.test")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "bot.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + certificate.public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = server.url.replace("http", "https")

    assert "not trusted" in str(failure(url).message)
    monkeypatch.setattr(outbound, "tls_context", lambda: ssl.create_default_context(cafile=path))
    assert GRANTED.request("GET", url).status == 200
    assert "not trusted" in str(failure(url.replace("bot", "other")).message)


@pytest.mark.parametrize(
    "url",
    [
        *("", "bot.test", "ftp://bot.test", "file:///tmp/x", "http://", "http://a b/"),
        *("http://me:secret@bot.test", "http://bot.test:99999", "http://bot.test/\r\nX: y"),
        *("http://bot.test/\ud800", "http://" + "a" * 64, "http://bot.test/" + "a" * 2000),
    ],
    ids=lambda url: ascii(url[:30]),
)
def test_a_malformed_url_is_refused_before_any_lookup(url, lookups):
    with pytest.raises(ValidationError):
        outbound.validate_url(url)
    assert not failure(url).retryable
    assert lookups == []


@pytest.mark.parametrize("headers", [{"X": "a\r\nY: b"}, {"a b": "c"}, {"HOST": "x"}, {"X": "ğ"}, {"X": 1}])
def test_headers_cannot_change_the_requests_framing(headers, server):
    with pytest.raises(ValidationError):
        outbound.validate_headers(headers)
    assert "header" in str(failure(server.url, headers=headers).message)
    assert server.paths == []
