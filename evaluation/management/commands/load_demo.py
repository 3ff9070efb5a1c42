from typing import Any

from django.core.management.base import BaseCommand

from accounts.demo import sign_in_link
from evaluation.demo import load_demo


class Command(BaseCommand):
    help = "Creates the tenant `demo` if it is missing, and prints links that sign you in once."

    def handle(self, *args: Any, **options: Any) -> None:
        tenant = load_demo()
        self.stdout.write(f"Sign in to the demo:  {sign_in_link(tenant, 'admin@demo.example')}")
        self.stdout.write(f"AVS-IT's site:        {sign_in_link(None, 'operator@demo.example')}")
        self.stdout.write("Each link works once. `avs-eval load_demo` prints new ones.")
