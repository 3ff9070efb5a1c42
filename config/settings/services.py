"""What the product talks to: PostgreSQL, Valkey, Celery, mail, logs and models."""

import environ
from celery.schedules import crontab

from config.logs import logging_config

env = environ.Env()

AVS_BASE_DOMAIN = env.str("AVS_BASE_DOMAIN", default="localhost").lower()
# With https the service is in production: see `config.checks`.
AVS_SCHEME = env.str("AVS_SCHEME", default="http")
AVS_PORT = env.int("AVS_PORT", default=443 if AVS_SCHEME == "https" else 8000)
AVS_METRICS_TOKEN = env.str("AVS_METRICS_TOKEN", default="")
AVS_OUTBOUND_ALLOW = env.list("AVS_OUTBOUND_ALLOW", cast=str.strip, default=[])
ANTHROPIC_BASE_URL = env.str("ANTHROPIC_BASE_URL", default=None)

AVS_EMBEDDERS = [
    "ibm-granite/granite-embedding-107m-multilingual",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "sentence-transformers/all-MiniLM-L6-v2",
    *env.list("AVS_EMBEDDERS", cast=str.strip, default=[]),
]
AVS_RANKERS = [
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    *env.list("AVS_RANKERS", cast=str.strip, default=[]),
]
AVS_MODEL_THREADS = env.int("AVS_MODEL_THREADS", default=0)
AVS_MODELS_IN_MEMORY = env.int("AVS_MODELS_IN_MEMORY", default=3)
AVS_INDEX_MEMORY_MB = env.int("AVS_INDEX_MEMORY_MB", default=768)

# No pool: a connection opened before a fork would be shared, search path and all.
DATABASES = {
    "default": env.db("DATABASE_URL", engine="tenants.backend")
    | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
}
DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
# A socket's folder comes as `?host=`, where `dbshell` would not look.
DATABASES["default"]["HOST"] = DATABASES["default"]["OPTIONS"].pop("host", DATABASES["default"]["HOST"])
ORIGINAL_BACKEND = "django_prometheus.db.backends.postgresql"
PROMETHEUS_EXPORT_MIGRATIONS = False

REDIS_URL = env.str("REDIS_URL")
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "KEY_FUNCTION": "django_tenants.cache.make_key",
        "OPTIONS": {"socket_connect_timeout": 2, "socket_timeout": 2},
    }
}

CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://", 1)
CELERY_RESULT_BACKEND = CELERY_BROKER_URL
CELERY_RESULT_EXPIRES = 120
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "io"
CELERY_TASK_TIME_LIMIT = 900
# Otherwise Celery connects anew for each task. `config.celery` applies the database's own settings instead.
CELERY_DB_REUSE_MAX = 10_000
# A message that cannot be sent is sent by the next sweep, so no request waits for the broker.
CELERY_TASK_PUBLISH_RETRY = False
# A worker takes a message only when it is free, so that a live run overtakes waiting experiments.
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_BROKER_TRANSPORT_OPTIONS = {
    # Acknowledgements stay in the worker, as the sweep sends lost jobs again. One that went to Valkey and
    # failed would count as a task in hand for good, and a worker of one process would never take another.
    "ack_emulation": False,
    "queue_order_strategy": "priority",
    "max_retries": 0,
    "socket_connect_timeout": 2,
}
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "jobs.sweep", "schedule": 3.0},
    "usage": {"task": "usage.refresh", "schedule": 60.0},
    # By the clock, because an interval starts anew with each start of the scheduler.
    "purge": {"task": "tenants.purge", "schedule": crontab(minute="17")},
    "retention": {"task": "retention.schedule", "schedule": crontab(minute="43")},
}

vars().update(env.email_url("EMAIL_URL", default="consolemail://"))
DEFAULT_FROM_EMAIL = env.str("AVS_FROM_EMAIL", default=f"avs-eval@{AVS_BASE_DOMAIN}")
EMAIL_TIMEOUT = 20

LOGGING = logging_config(
    as_json=AVS_SCHEME == "https", level=env.str("AVS_LOG_LEVEL", default="INFO").upper()
)
