"""The HTTP API of one tenant, as far as the client needs it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry

from avs_eval_client.errors import ClientError, Refused

Json = dict[str, Any]

TIMEOUT = (10, 300)
PAGE_SIZE = 1000
SHOWN_ERRORS = 20


class _Retry(Retry):
    """Repeats a POST only when throttled: after any other error it may have taken effect."""

    def is_retry(self, method: str, status_code: int, has_retry_after: bool = False) -> bool:
        return status_code == 429 or super().is_retry(method, status_code, has_retry_after)


class Service:
    def __init__(self, url: str, token: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ClientError(f"The address must start with https:// or http://, but is {url!r}.")
        self.url = self._origin = f"{parts.scheme}://{parts.netloc}"
        self._token = token.strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise ClientError("The token holds characters that no token has. Copy it again.")
        self._session = requests.Session()
        # As `auth`, because requests lets a .netrc entry replace a plain header.
        self._session.auth = self._authorize
        retry = _Retry(
            total=8,
            connect=4,
            backoff_factor=0.5,
            status_forcelist=(502, 503, 504),
            raise_on_status=False,
        )
        self._session.mount(f"{parts.scheme}://", HTTPAdapter(max_retries=retry))
        if parts.scheme == "http" and parts.hostname.endswith(".localhost"):
            # Browsers and curl send these names to loopback (RFC 6761); many resolvers do not.
            self._session.headers["Host"] = parts.netloc
            self._session.trust_env = False
            self._origin = f"http://127.0.0.1:{parts.port or 80}"

    def only_product(self) -> str:
        slugs: list[str] = [product["slug"] for product in self._list("/api/v1/products")]
        if len(slugs) != 1:
            raise ClientError(f"Name a product with --product. There are: {', '.join(slugs) or '-'}")
        return slugs[0]

    def questions(self, product: str) -> list[Json]:
        return list(self._list(_product_path(product, "questions")))

    def import_questions(self, product: str, file: Path, *, dry_run: bool) -> Json:
        return self._json(
            "POST",
            _product_path(product, "questions", "import"),
            files={"file": (file.name, file.read_bytes())},
            data={"dry_run": json.dumps(dry_run)},
        )

    def deactivate_question(self, product: str, question_id: str) -> None:
        path = _product_path(product, "questions", question_id)
        self._json("PATCH", path, json={"active": False})

    def start(self, request: Json) -> Json:
        return self._json("POST", "/admin/evaluation/run", json=request)

    def submit(self, product: str, submission: Json) -> Json:
        return self._json("POST", _product_path(product, "submissions"), json=submission)

    def status(self, run_id: str) -> Json:
        return self._json("GET", f"/admin/evaluation/status/{quote(run_id, safe='')}")

    def cancel(self, run_id: str) -> None:
        self._json("POST", f"/api/v1/runs/{run_id}/cancel")

    def report(self, run_id: str, extension: str, baseline: str | None) -> bytes:
        path = f"/api/v1/runs/{run_id}/report.{extension}"
        return self._request("GET", path, params={"baseline": baseline}).content

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _list(self, path: str) -> Iterator[Json]:
        offset = 0
        while True:
            page = self._json("GET", path, params={"limit": PAGE_SIZE, "offset": offset})
            yield from page["results"]
            if not page["next"]:
                return
            offset += len(page["results"])

    def _json(self, method: str, path: str, **arguments: Any) -> Json:
        try:
            reply: Json = self._request(method, path, **arguments).json()
        except requests.JSONDecodeError as error:
            raise ClientError(f"{self.url} does not answer like avs-eval.") from error
        return reply

    def _request(self, method: str, path: str, **arguments: Any) -> requests.Response:
        try:
            response = self._session.request(
                method, self._origin + path, timeout=TIMEOUT, allow_redirects=False, **arguments
            )
        except requests.RequestException as error:
            raise ClientError(f"{method} {self.url}{path} failed: {error}") from error
        if response.status_code >= 300:
            raise _refusal(f"{method} {self.url}{path}", response)
        return response


def _product_path(product: str, *segments: str) -> str:
    return "/api/v1/products/" + "/".join(quote(part, safe="") for part in (product, *segments))


def _refusal(request: str, response: requests.Response) -> Refused:
    try:
        body = dict(response.json())
    except (ValueError, TypeError):
        body = {}
    moved = f"moved to {response.headers['Location']}" if response.is_redirect else None
    detail = body.get("detail") or moved or response.reason
    lines = [f"{request} answered {response.status_code}: {detail}"]
    if isinstance(errors := body.get("errors"), list):
        lines += [f"  {json.dumps(error, ensure_ascii=False)}" for error in errors[:SHOWN_ERRORS]]
    return Refused("\n".join(lines), response.status_code, body.get("run_id"))
