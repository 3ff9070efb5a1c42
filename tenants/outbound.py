"""The one HTTP client for URLs that a tenant supplies.

The host is resolved once, and the socket is opened here, to an address that passed the check. So a
second DNS answer, a redirect or a proxy variable has no say in where the request goes.
"""

import json as jsonlib
import re
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from http.client import HTTPException
from typing import Any, Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from urllib3 import HTTPHeaderDict, Retry
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError, InvalidHeader, LocationParseError
from urllib3.util import parse_url

from tenants.addresses import Address, clean_host, is_permitted, parse_address
from tenants.messages import Message
from tenants.models import Tenant

MAX_BYTES = 5 * 2**20
MAX_URL_LENGTH = 2000

BAD_URL = gettext_noop("Enter a full address that starts with https:// or http://.")
CREDENTIALS_IN_URL = gettext_noop("The address must not hold a user name or password.")
BAD_HEADER = gettext_noop("The header “%(name)s” is not allowed or holds invalid characters.")
UNKNOWN_HOST = gettext_noop("The host %(host)s was not found.")
PRIVATE_HOST = gettext_noop("%(host)s is in a private network. Ask AVS-IT to allow this host.")
UNREACHABLE = gettext_noop("%(host)s did not accept the connection.")
BAD_CERTIFICATE = gettext_noop("The certificate of %(host)s is not trusted.")
BROKEN = gettext_noop("The connection to %(host)s broke off, or its reply was unreadable.")
TIMED_OUT = gettext_noop("%(host)s did not answer within %(seconds)s s.")
TOO_LARGE = gettext_noop("The reply of %(host)s is larger than %(kilobytes)s kB.")
REDIRECTED = gettext_noop("%(host)s redirects to another address. Enter that address instead.")
BAD_STATUS = gettext_noop("%(host)s answered with status %(status)s.")
NOT_JSON = gettext_noop("The reply of %(host)s is not JSON.")

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,200}")
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e\xa0-\xff]{0,8000}")
_FRAMING_HEADERS = {"connection", "content-length", "host", "transfer-encoding", "upgrade"}


class OutboundError(Exception):
    """A request failed. The message names the host only, as paths and headers may be secret."""

    def __init__(
        self, message: Message, *, retryable: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.retryable = retryable
        self.retry_after = retry_after


def _error(text: str, *, retryable: bool = False, **params: str | int) -> OutboundError:
    return OutboundError(Message(text, params), retryable=retryable)


@dataclass(frozen=True)
class Reply:
    host: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    def raise_for_status(self) -> Self:
        if 200 <= self.status < 300:
            return self
        retryable = self.status in (408, 429) or self.status >= 500
        error = _error(BAD_STATUS, retryable=retryable, host=self.host, status=self.status)
        with suppress(KeyError, InvalidHeader, ValueError, OverflowError):
            error.retry_after = Retry().parse_retry_after(self.headers["Retry-After"])
        raise error

    def json(self) -> Any:
        try:
            return jsonlib.loads(self.body)
        except (ValueError, RecursionError):
            raise _error(NOT_JSON, host=self.host) from None


@dataclass(frozen=True)
class _Target:
    secure: bool
    host: str
    port: int
    path: str

    @classmethod
    def parse(cls, text: str) -> Self:
        if len(text) > MAX_URL_LENGTH or not text.isprintable():
            raise _error(BAD_URL)
        try:
            url = parse_url(text)
        except LocationParseError:
            raise _error(BAD_URL) from None
        host = clean_host(url.host)
        if url.scheme not in ("http", "https") or host is None or url.port == 0:
            raise _error(BAD_URL)
        if url.auth is not None:
            raise _error(CREDENTIALS_IN_URL)
        secure = url.scheme == "https"
        return cls(secure, host, url.port or (443 if secure else 80), url.request_uri)

    @property
    def authority(self) -> str:
        usual_port = 443 if self.secure else 80
        return self.host if self.port == usual_port else f"{self.host}:{self.port}"


@dataclass(frozen=True)
class Client:
    """What one tenant may reach. It holds no connection, so threads can share it."""

    grants: frozenset[str] = frozenset()

    @classmethod
    def for_tenant(cls, tenant: Tenant) -> Self:
        return cls(frozenset(tenant.granted_hosts))

    def request(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        json: Any = None,
        seconds: float = 10,
        max_bytes: int = MAX_BYTES,
    ) -> Reply:
        """Send one request. `seconds` bounds all of it, `max_bytes` the reply once unpacked."""
        deadline = time.monotonic() + seconds
        target = _Target.parse(url)
        _check_headers(headers or {})
        sent = HTTPHeaderDict({"Host": target.authority, "User-Agent": "avs-eval"})
        if json is not None:
            body, sent["Content-Type"] = jsonlib.dumps(json).encode(), "application/json"
        sent.update(headers or {})
        try:
            with self._connect(target, deadline) as sock, _cut_off(sock, deadline):
                return _exchange(sock, target, method, sent, body, max_bytes)
        except TimeoutError:
            raise _error(TIMED_OUT, retryable=True, host=target.host, seconds=f"{seconds:g}") from None
        except ssl.SSLCertVerificationError:
            raise _error(BAD_CERTIFICATE, host=target.host) from None
        except (OSError, HTTPError, HTTPException):
            raise _error(BROKEN, retryable=True, host=target.host) from None

    def _connect(self, target: _Target, deadline: float) -> socket.socket:
        networks = settings.AVS_OUTBOUND_ALLOW
        addresses = [
            address
            for address in _resolve_before(deadline, target.host)
            if is_permitted(address, target.host, target.port, self.grants, networks)
        ]
        if not addresses:
            raise _error(PRIVATE_HOST, host=target.host)
        for position, address in enumerate(addresses):
            with suppress(OSError):
                # An address that never answers must leave time for the others.
                share = _remaining(deadline) / (len(addresses) - position)
                sock = socket.create_connection((str(address), target.port), share)
                sock.settimeout(None)
                return sock
        _remaining(deadline)
        raise _error(UNREACHABLE, retryable=True, host=target.host)


def validate_url(url: str) -> None:
    """A field validator. Where the host leads is checked on each request, since that can change."""
    try:
        _Target.parse(url)
    except OutboundError as error:
        raise ValidationError(str(error.message)) from None


def validate_headers(headers: Mapping[str, str]) -> None:
    try:
        _check_headers(headers)
    except OutboundError as error:
        raise ValidationError(str(error.message)) from None


def require_secret_again(old_url: str, new_url: str, *, secret_given: bool, field: str) -> None:
    """Call this while a secret is stored: whoever cannot read it must not send it elsewhere."""
    if old_url and new_url != old_url and not secret_given:
        raise ValidationError({field: _("The address has changed. Enter the secret again.")})


def resolve(host: str) -> list[str]:
    found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


@cache
def tls_context() -> ssl.SSLContext:
    """Trusts the system's certificate store, or the file that `SSL_CERT_FILE` names."""
    return ssl.create_default_context()


def _check_headers(headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        allowed = _HEADER_NAME.fullmatch(name) and name.lower() not in _FRAMING_HEADERS
        if not (allowed and isinstance(value, str) and _HEADER_VALUE.fullmatch(value)):
            raise _error(BAD_HEADER, name=ascii(name[:50])[1:-1])


def _remaining(deadline: float) -> float:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    return seconds


def _resolve_before(deadline: float, host: str) -> list[Address]:
    """The system's resolver takes no timeout, so it runs in a thread that can be left behind."""
    answer: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            answer.set_result(resolve(host))
        except OSError:
            answer.set_result([])

    threading.Thread(target=look_up, daemon=True).start()
    addresses = dict.fromkeys(map(parse_address, answer.result(_remaining(deadline))))
    if not addresses:
        raise _error(UNKNOWN_HOST, retryable=True, host=host)
    return list(addresses)


@contextmanager
def _cut_off(sock: socket.socket, deadline: float) -> Iterator[None]:
    """Shut the connection at the deadline. A timeout per read would let a server drip forever."""

    def shut() -> None:
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    # TLS takes the socket object over; a duplicate still reaches the same connection.
    with sock.dup() as handle:
        timer = threading.Timer(_remaining(deadline), shut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            # A reply that was cut off can look complete, so lateness overrides any outcome.
            _remaining(deadline)


def _exchange(
    sock: socket.socket,
    target: _Target,
    method: str,
    headers: Mapping[str, str],
    body: bytes | None,
    max_bytes: int,
) -> Reply:
    name = target.host.strip("[]")
    with closing(HTTPConnection(name, target.port, timeout=None)) as connection:
        connection.auto_open = 0
        connection.sock = tls_context().wrap_socket(sock, server_hostname=name) if target.secure else sock
        connection.request(method, target.path, body, headers, preload_content=False)
        with closing(connection.getresponse()) as response:
            if response.get_redirect_location():
                raise _error(REDIRECTED, host=target.host)
            content = bytearray()
            for piece in response.stream(2**16):
                content += piece
                if len(content) > max_bytes:
                    raise _error(TOO_LARGE, host=target.host, kilobytes=max_bytes // 1024)
            return Reply(target.host, response.status, response.headers, bytes(content))
