"""Completes the environment that the settings read: secrets, a database and a broker."""

import base64
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from config import home
from config.embedded.keeper import Keeper
from config.embedded.servers import SERVERS


def new_secret_key() -> str:
    return secrets.token_urlsafe(50)


def new_encryption_key() -> str:
    """A Fernet key."""
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


# Variable: its file in AVS_HOME, and how a value is made.
SECRETS = {
    "AVS_SECRET_KEY": ("secret_key", new_secret_key),
    "AVS_ENCRYPTION_KEYS": ("encryption_keys", new_encryption_key),
}


def is_production() -> bool:
    """Users then arrive through a TLS proxy, whose port is not ours."""
    return os.environ.get("AVS_SCHEME") == "https"


@contextmanager
def environment(*, durable: bool = True) -> Iterator[list[Keeper]]:
    """Set the variables that are missing, and keep the embedded servers behind them running.

    `durable=False` turns fsync off, for data that may be lost.
    """
    folder = home.home_folder()
    missing = [variable for variable in SECRETS if not os.environ.get(variable)]
    if missing and is_production() and os.environ.get("DATABASE_URL"):
        # Each container would make up its own, and lose them with its disk.
        raise home.StartupError(f"Set {' and '.join(missing)}: all processes need the same values.")
    with ExitStack() as stack:

        def provide(variable: str, value: str) -> None:
            os.environ[variable] = value
            stack.callback(os.environ.pop, variable, None)

        for variable in missing:
            provide(variable, home.secret(folder, *SECRETS[variable]))
        port = home.recall(folder, "port")
        if port and not os.environ.get("AVS_PORT") and not is_production():
            provide("AVS_PORT", port)
        keepers = [
            Keeper(folder, name, durable=durable)
            for name, server in SERVERS.items()
            if not os.environ.get(server.variable)
        ]
        for keeper in keepers:
            server = stack.enter_context(keeper.in_use())
            provide(server.variable, server.url())
        yield keepers
