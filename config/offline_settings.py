"""The settings for tools that load the code and reach no service, such as mypy and makemessages."""

import os
import secrets

from cryptography.fernet import Fernet

os.environ.setdefault("DATABASE_URL", f"postgres:///offline?host={os.devnull}")
os.environ.setdefault("REDIS_URL", f"unix://{os.devnull}")
os.environ.setdefault("AVS_SECRET_KEY", secrets.token_urlsafe(50))
os.environ.setdefault("AVS_ENCRYPTION_KEYS", Fernet.generate_key().decode())

from config.settings import *  # noqa: F403
