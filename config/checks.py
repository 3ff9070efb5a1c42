"""Settings that the service refuses to start with. Production is wherever AVS_SCHEME is https."""

import ipaddress
from collections.abc import Iterator
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.core.checks import Error, register

SAFETY = "avs_safety"
SHORTEST_SECRET_KEY = 50
SHORTEST_METRICS_TOKEN = 20


@register(SAFETY)
def check_settings(**_options: Any) -> list[Error]:
    faults = [*_malformed(), *(_unsafe_in_production() if settings.AVS_SCHEME == "https" else ())]
    return [Error(fault, hint=remedy, id="avs.E001") for fault, remedy in faults]


def _malformed() -> Iterator[tuple[str, str]]:
    if settings.AVS_SCHEME not in ("http", "https"):
        yield f"AVS_SCHEME is {settings.AVS_SCHEME!r}.", "Use http or https."
    if set(settings.AVS_BASE_DOMAIN) & set(":/* ") or not settings.AVS_BASE_DOMAIN:
        yield "AVS_BASE_DOMAIN is not a host name.", "Write it as eval.example.com."
    if not settings.REDIS_URL.startswith(("redis://", "rediss://", "unix://")):
        yield "REDIS_URL has an unknown scheme.", "Use redis://, rediss:// or unix://, also for Valkey."
    for position, key in enumerate(settings.AVS_ENCRYPTION_KEYS, 1):
        try:
            Fernet(key)
        except ValueError:
            yield f"Key {position} of AVS_ENCRYPTION_KEYS is malformed.", "Use 32 random bytes in Base64."
    for network in settings.AVS_OUTBOUND_ALLOW:
        try:
            ipaddress.ip_network(network, strict=False)
        except ValueError:
            yield f"{network!r} in AVS_OUTBOUND_ALLOW is not a network.", "Write it as 10.1.0.0/16."


def _unsafe_in_production() -> Iterator[tuple[str, str]]:
    if settings.DEBUG:
        yield "DEBUG is on.", "Turn it off."
    if settings.AVS_DEMO:
        yield "The demo prints sign-in links and needs no second factor.", "Drop --demo and AVS_DEMO."
    if len(settings.SECRET_KEY) < SHORTEST_SECRET_KEY or len(set(settings.SECRET_KEY)) < 10:
        yield "AVS_SECRET_KEY could be guessed.", f"Use {SHORTEST_SECRET_KEY} random characters or more."
    if 0 < len(settings.AVS_METRICS_TOKEN) < SHORTEST_METRICS_TOKEN:
        yield (
            "AVS_METRICS_TOKEN could be guessed.",
            f"Use {SHORTEST_METRICS_TOKEN} random characters or more.",
        )
    if settings.EMAIL_BACKEND.endswith(".console.EmailBackend"):
        yield "Mail would be written to the log.", "Set EMAIL_URL; dummymail:// sends none."
