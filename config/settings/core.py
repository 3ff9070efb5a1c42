"""What the product is made of: apps, middleware, templates, languages and the two fronts."""

from pathlib import Path

import django_stubs_ext
import environ
from django.utils.translation import gettext_lazy

django_stubs_ext.monkeypatch()
env = environ.Env()

BASE_DIR = Path(__file__).resolve().parents[2]
AVS_DEMO = env.bool("AVS_DEMO", default=False)
FALLBACK_QUESTIONS_FILE = BASE_DIR / (
    "tests/evaluation/test_questions.json"
    if env.bool("AVS_DEVELOPMENT", default=False)
    else "resources/eval_questions.json"
)

# Content types and the admin's own log stay in the public schema: their ids are cached across threads,
# and our audit log takes the place of that log.
SHARED_APPS = [
    "config",
    "web",
    "tenants",
    "accounts",
    "django_tenants",
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
TENANT_APPS = [
    "accounts",
    "django.contrib.sessions",
    "settings_app",
    "settings_app.claude",
    "documents",
    "pipelines",
    "questions",
    "graders",
    "evaluation",
    "evaluation.runs",
    "evaluation.grading",
    "evaluation.comparison",
    "evaluation.experiments",
    "evaluation.alerts",
    "evaluation.review",
]
INSTALLED_APPS = list(dict.fromkeys(SHARED_APPS + TENANT_APPS))
TENANT_MODEL = "tenants.Tenant"
TENANT_DOMAIN_MODEL = "tenants.Domain"
TENANT_LIMIT_SET_CALLS = True
DATABASE_ROUTERS = ["django_tenants.routers.TenantSyncRouter"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MIDDLEWARE = [
    "config.probes.ProbeMiddleware",
    "django_prometheus.middleware.PrometheusBeforeMiddleware",
    "config.logs.log_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "tenants.middleware.TenantMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "web.middleware.RequestGuardMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "accounts.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_prometheus.middleware.PrometheusAfterMiddleware",
]
ROOT_URLCONF = "config.urls"
PUBLIC_SCHEMA_URLCONF = "config.operator_urls"
APPEND_SLASH = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "web.templatetags.avs"],
        },
    }
]
FORM_RENDERER = "web.forms.FormRenderer"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = False
WHITENOISE_MAX_AGE = 300

LANGUAGE_CODE = "en"
LANGUAGES = [("de", "Deutsch"), ("en", "English"), ("tr", "Türkçe")]
TIME_ZONE = env.str("AVS_TIME_ZONE", default="Europe/Berlin")
USE_TZ = True
FORMAT_MODULE_PATH = "web.formats"

# Uploads of files have their own limits, in `documents` and `questions`.
DATA_UPLOAD_MAX_MEMORY_SIZE = 100 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 40_000

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "web.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["web.api.authentication.HasRole"],
    "DEFAULT_PARSER_CLASSES": ["web.api.parsers.StrictJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["web.api.renderers.UtcJSONRenderer"],
    "DATETIME_FORMAT": None,  # Leaves times to the renderer.
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "web.api.parsers.FirstRenderer",
    "DEFAULT_PAGINATION_CLASS": "web.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "web.api.openapi.Schema",
    "EXCEPTION_HANDLER": "web.api.errors.error_reply",
    "URL_FORMAT_OVERRIDE": None,
    "COERCE_DECIMAL_TO_STRING": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "avs-eval",
    "DESCRIPTION": "Evaluate a RAG chatbot. The Host header selects the tenant.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": r"/(api/v1(/products/\{\w+\}(?=/))?|admin)",
    "COMPONENT_SPLIT_REQUEST": True,
    # Without the hook that names each set of choices, they stand where they are used.
    "POSTPROCESSING_HOOKS": [],
}

UNFOLD = {
    "SITE_TITLE": "avs-eval",
    "SITE_HEADER": "avs-eval",
    "SITE_SUBHEADER": gettext_lazy("Chatbot quality"),
    "SITE_URL": None,
    "SHOW_HISTORY": False,
    "SHOW_VIEW_ON_SITE": False,
    "STYLES": [f"{STATIC_URL}avs/avs.css", f"{STATIC_URL}avs/overview.css"],
    "SCRIPTS": [f"{STATIC_URL}avs/avs.js"],
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}avs/icon.svg"}],
    "COLORS": {
        "primary": {
            "50": "#eef4ff",
            "100": "#dbe7fe",
            "200": "#bfd4fe",
            "300": "#93b8fd",
            "400": "#6c9efa",
            "500": "#5b8ff7",
            "600": "#2458d8",
            "700": "#1d47b4",
            "800": "#1e3e92",
            "900": "#1e3773",
            "950": "#172346",
        },
        "font": {"subtle-light": "var(--color-base-600)", "default-light": "var(--color-base-700)"},
    },
}
