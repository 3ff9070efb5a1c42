"""Time-based codes (TOTP) as a second factor, with recovery codes for a lost device."""

import re
import secrets
from base64 import b32decode, b32encode
from urllib.parse import quote, urlencode

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from django_otp.oath import TOTP

from accounts import audit
from accounts.actors import Actor, as_actor
from accounts.digests import digest
from accounts.models import User
from accounts.throttling import guess
from tenants.context import current_site_name, on_operator_site

RECOVERY_CODES = 10


def is_required() -> bool:
    return on_operator_site() and not settings.AVS_DEMO


def new_seed() -> str:
    return b32encode(secrets.token_bytes(20)).decode()


def setup_uri(user: User, seed: str) -> str:
    """What authenticator apps read from the QR code."""
    issuer = f"avs-eval {current_site_name()[:60]}".replace(":", " ")
    query = urlencode({"secret": seed, "issuer": issuer}, quote_via=quote)
    return f"otpauth://totp/{quote(issuer, safe='')}:{quote(user.email, safe='@')}?{query}"


@transaction.atomic
def enable(user: User, seed: str, code: str) -> list[str]:
    """Switch it on once a code proves that the app has the seed. Returns the recovery codes."""
    step = _step_of(_plain(code), seed, after=0)
    if step is None:
        raise _wrong_code()
    codes = ["-".join(secrets.token_hex(2) for _group in range(5)) for _code in range(RECOVERY_CODES)]
    user.totp_seed, user.totp_step = seed, step
    user.recovery_digests = [digest(_plain(code)) for code in codes]
    user.save(update_fields=["totp_seed", "totp_step", "recovery_digests"])
    audit.record(as_actor(user), "second_factor.enable", user.email)
    return codes


@transaction.atomic
def disable(actor: Actor, user: User) -> None:
    if user.has_second_factor:
        user.totp_seed, user.recovery_digests = "", []
        user.save(update_fields=["totp_seed", "recovery_digests"])
        audit.record(actor, "second_factor.disable", user.email)


def check_code(user: User, code: str) -> None:
    """Accept a code from the app or a recovery code. Each works once."""
    code = _plain(code)
    with guess({f"code {user.pk}": 5}), transaction.atomic():
        user.refresh_from_db(from_queryset=User.objects.select_for_update())
        if digest(code) in user.recovery_digests:
            user.recovery_digests.remove(digest(code))
            audit.record(as_actor(user), "second_factor.recover", user.email)
        elif user.has_second_factor and (step := _step_of(code, user.totp_seed, after=user.totp_step)):
            user.totp_step = step
        else:
            raise _wrong_code()
        user.save(update_fields=["totp_step", "recovery_digests"])


def _step_of(code: str, seed: str, *, after: int) -> int | None:
    """The 30-second step that the code belongs to. The device's clock may be one step off."""
    totp = TOTP(b32decode(seed))
    totp.time = totp.time  # Stops its clock, so that the step read afterwards is the one that matched.
    matches = re.fullmatch(r"[0-9]{6}", code) and totp.verify(int(code), tolerance=1, min_t=after + 1)
    return totp.t() if matches else None


def _plain(code: str) -> str:
    return re.sub(r"[\s-]", "", code).lower()


def _wrong_code() -> ValidationError:
    return ValidationError({"code": _("The code is wrong or was used already.")})
