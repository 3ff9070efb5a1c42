"""The record of who changed or started what."""

from accounts.actors import Actor
from accounts.models import AuditEntry


def record(actor: Actor, action: str, target: object = "", **details: object) -> None:
    """`action` is `noun.verb`. Details are JSON values, and never secrets or the text of documents."""
    AuditEntry.objects.create(actor=actor.name, action=action, target=str(target), details=details)
