"""A questions file kept in git. The service reads it, so every import format works."""

from pathlib import Path

from avs_eval_client.progress import say
from avs_eval_client.service import Json, Service


def read(service: Service, product: str, file: Path) -> list[Json]:
    """The file's questions, leaving the stored ones as they are."""
    questions: list[Json] = _import(service, product, file, dry_run=True)["questions"]
    say(f"{file}: {len(questions)} questions, not stored")
    return questions


def sync(service: Service, product: str, file: Path, *, prune: bool) -> None:
    reply = _import(service, product, file, dry_run=False)
    say("{}: {created} created, {updated} updated, {unchanged} unchanged".format(file, **reply))
    if prune:
        kept = set(reply["ids"])
        for question in service.questions(product):
            if question["active"] and question["id"] not in kept:
                service.deactivate_question(product, question["id"])
                say(f"{file}: deactivated {question['id']}, which is not in the file")


def _import(service: Service, product: str, file: Path, *, dry_run: bool) -> Json:
    reply = service.import_questions(product, file, dry_run=dry_run)
    for warning in reply["warnings"]:
        say(f"{file}: warning: {warning}")
    return reply
