"""Settings, URLs, the Celery app, the `avs-eval` command and the embedded services."""
