from typing import Any

from django.core.management.base import BaseCommand

from web.catalogue import TRANSLATED, source_texts, translations, write_catalogue


class Command(BaseCommand):
    help = "Adds new texts to the German and Turkish catalogues, drops unused ones and lists what is missing."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        texts = source_texts()
        for language in TRANSLATED:
            catalog = translations(language)
            catalog.update(texts, no_fuzzy_matching=True, update_creation_date=False)
            write_catalogue(language, catalog)
            for entry in catalog:
                if entry.id and not (all(entry.string or [""]) if entry.pluralizable else entry.string):
                    self.stdout.write(f"{language} {entry.locations[0][0]}: {entry.id}")
