"""The OpenID Connect code flow with PKCE. Authlib speaks the protocol, through the guarded client."""

import io
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import DjangoIntegration, DjangoOAuth2App
from authlib.integrations.requests_client import OAuth2Session
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from joserfc.errors import JoseError
from requests import PreparedRequest, Response
from requests.adapters import BaseAdapter

from accounts.models import IdentityProvider
from tenants.context import current_tenant
from tenants.outbound import Client, OutboundError, validate_url

logger = logging.getLogger(__name__)

WELL_KNOWN = "/.well-known/openid-configuration"
ENDPOINTS = ["authorization_endpoint", "token_endpoint", "jwks_uri"]


def check_provider(provider: IdentityProvider) -> None:
    with _explained():
        _app(provider)


def redirect_to_provider(request: HttpRequest, provider: IdentityProvider, callback: str) -> HttpResponse:
    with _explained():
        return _app(provider).authorize_redirect(request, callback)


def verified_claims(
    request: HttpRequest, provider: IdentityProvider, suffice: Callable[[Mapping[str, Any]], bool]
) -> Mapping[str, Any]:
    """The claims of the ID token, joined by those of the userinfo endpoint unless they suffice."""
    with _explained():
        app = _app(provider)
        token = app.authorize_access_token(request)
        # Authlib verifies only when there is an ID token, and else hands on whatever the reply held.
        if "id_token" not in token:
            raise ValueError("The reply has no ID token.")
        claims = dict(token["userinfo"])
        if "userinfo_endpoint" in app.server_metadata and not suffice(claims):
            return dict(app.userinfo(token=token)) | claims
        return claims


class _GuardedAdapter(BaseAdapter):
    def send(self, request: PreparedRequest, *args: Any, **kwargs: Any) -> Response:
        _require_tls(str(request.url))
        framing = {"connection", "content-length"}
        reply = Client.for_tenant(current_tenant()).request(
            str(request.method),
            str(request.url),
            headers={
                name: str(value) for name, value in request.headers.items() if name.lower() not in framing
            },
            body=request.body.encode() if isinstance(request.body, str) else request.body,
            max_bytes=2**20,
        )
        if request.method == "GET":
            reply.raise_for_status()
        response = Response()
        response.status_code, response.raw, response.request = reply.status, io.BytesIO(reply.body), request
        response.headers.update(reply.headers)
        return response

    def close(self) -> None:
        """It holds no connection."""


class _GuardedSession(OAuth2Session):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.trust_env = False

    def get_adapter(self, url: str) -> BaseAdapter:
        return _GuardedAdapter()


class _App(DjangoOAuth2App):
    client_cls = _GuardedSession


def _app(provider: IdentityProvider) -> _App:
    """A new one each time: Authlib's registry would carry one tenant's provider to the next."""
    app = _App(
        DjangoIntegration("sso"),
        "sso",
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        server_metadata_url=provider.issuer.removesuffix(WELL_KNOWN).rstrip("/") + WELL_KNOWN,
        client_kwargs={"scope": provider.scopes, "code_challenge_method": "S256"},
    )
    metadata = app.load_server_metadata()
    for endpoint in ENDPOINTS:
        validate_url(metadata[endpoint])
        _require_tls(metadata[endpoint])
    if "client_secret_basic" not in metadata.get(
        "token_endpoint_auth_methods_supported", ["client_secret_basic"]
    ):
        app.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return app


def _require_tls(url: str) -> None:
    if settings.AVS_SCHEME == "https" and not url.lower().startswith("https://"):
        raise ValidationError(_("The identity provider must use https."))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OutboundError as error:
        raise ValidationError(str(error.message)) from None
    # The provider's JSON can have any shape, and Authlib reads it without checking.
    except (
        AuthlibBaseError,
        JoseError,
        OSError,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        RuntimeError,
    ) as error:
        logger.warning("Single sign-on failed: %.300r", error)
        code = getattr(error, "error", None)
        if code == "access_denied":
            raise ValidationError(_("The identity provider did not sign you in.")) from None
        if code in ("invalid_client", "unauthorized_client"):
            raise ValidationError(_("The identity provider refuses the client ID or its secret.")) from None
        raise ValidationError(_("The identity provider's reply could not be verified.")) from None
