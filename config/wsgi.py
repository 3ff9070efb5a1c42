"""The web application."""

import json
import os
import tempfile
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

LARGEST_BODY = 512 * 1024 * 1024
BLOCK = 1024 * 1024

django_application = get_wsgi_application()
# Import the views now, so that the first visitor does not wait for them.
get_resolver().check()


def application(environ: dict[str, Any], start_response: StartResponse) -> Iterable[bytes]:
    """Django takes a body of unstated length for an empty one, so measure it first."""
    if environ.get("CONTENT_LENGTH") or "HTTP_TRANSFER_ENCODING" not in environ:
        return django_application(environ, start_response)
    with tempfile.SpooledTemporaryFile(BLOCK) as body:
        while block := environ["wsgi.input"].read(BLOCK):
            if body.tell() + body.write(block) > LARGEST_BODY:
                start_response("413 Content Too Large", [("Content-Type", "application/json")])
                return [json.dumps({"detail": f"A request may hold {LARGEST_BODY // BLOCK} MB."}).encode()]
        measured = {"wsgi.input": body, "CONTENT_LENGTH": str(body.tell())}
        body.seek(0)
        return django_application(environ | measured, start_response)
