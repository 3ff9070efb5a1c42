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


@contextmanager
def environment(*, durable: bool = True) -> Iterator[list[Keeper]]:
    """Set the variables that are missing, and keep the embedded servers behind them running.

    `durable=False` turns fsync off, for data that may be lost.
    """
    folder = home.home_folder()
    with ExitStack() as stack:

        def provide(variable: str, value: str) -> None:
            os.environ[variable] = value
            stack.callback(os.environ.pop, variable, None)

        for variable, (name, generate) in SECRETS.items():
            if not os.environ.get(variable):
                provide(variable, home.secret(folder, name, generate))
        if not os.environ.get("AVS_PORT") and (port := home.recall(folder, "port")):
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
