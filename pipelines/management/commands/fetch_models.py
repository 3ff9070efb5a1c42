from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from pipelines import catalogue
from pipelines.fetching import fetch
from pipelines.searching import SearchError


class Command(BaseCommand):
    help = "Download the default models into HF_HOME, which can be copied to hosts without internet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--all", action="store_true", help="every model on offer")

    def handle(self, *args: Any, **options: Any) -> None:
        count = None if options["all"] else 1
        for name in [*catalogue.embedders()[:count], *catalogue.rankers()[:count]]:
            try:
                self.stdout.write(f"{name}@{fetch(name).name}")
            except SearchError as error:
                raise CommandError(f"Could not download {name}: {error.__cause__}") from error
