"""Secrets at rest. The first of AVS_ENCRYPTION_KEYS encrypts, and any of them decrypts."""

from typing import Any

from cryptography.fernet import Fernet, MultiFernet
from django.conf import settings
from django.db import models


def cipher() -> MultiFernet:
    return MultiFernet([Fernet(key) for key in settings.AVS_ENCRYPTION_KEYS])


class EncryptedTextField(models.TextField):
    """Plain text in Python, a Fernet token in the database. Only the empty string can be looked up."""

    def get_prep_value(self, value: Any) -> Any:
        value = super().get_prep_value(value)
        return cipher().encrypt(value.encode()).decode() if value else value

    def from_db_value(self, value: str | None, *args: Any) -> str | None:
        return cipher().decrypt(value).decode() if value else value
