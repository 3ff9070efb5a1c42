from django.apps import AppConfig


class InstallationConfig(AppConfig):
    """Holds the commands and checks that concern the whole installation."""

    name = "config"

    def ready(self) -> None:
        from config import celery, checks  # noqa: F401
