"""Secrets, sign-in, cookies and the content security policy."""

import environ

from config.settings.services import AVS_SCHEME

env = environ.Env()

SECRET_KEY = env.str("AVS_SECRET_KEY")
AVS_ENCRYPTION_KEYS = env.list("AVS_ENCRYPTION_KEYS")
# The tenant middleware answers only hosts that are in the table of domains.
ALLOWED_HOSTS = ["*"]

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "/admin/login/"
LOGIN_REDIRECT_URL = "/admin/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}", "OPTIONS": options}
    for name, options in [
        ("MinimumLengthValidator", {"min_length": 12}),
        ("UserAttributeSimilarityValidator", {"user_attributes": ["email"]}),
        ("CommonPasswordValidator", {}),
        ("NumericPasswordValidator", {}),
    ]
]
AVS_DELETION_GRACE_DAYS = env.int("AVS_DELETION_GRACE_DAYS", default=30)

# Each schema has its own table of sessions, so a cookie means nothing to another tenant.
SESSION_ENGINE = "django.contrib.sessions.backends.db"
SESSION_COOKIE_AGE = 12 * 3600
CSRF_FAILURE_VIEW = "web.admin.identity.sign_in.form_expired"

# How many reverse proxies stand in front. Only what they add to X-Forwarded-For is believed.
AVS_PROXIES = env.int("AVS_PROXIES", default=1 if AVS_SCHEME == "https" else 0)
if AVS_SCHEME == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    # Browsers let no neighbouring subdomain set a cookie with this prefix.
    SESSION_COOKIE_NAME = "__Host-sessionid"

# Unfold's Alpine.js evaluates attributes, and its theme is an inline style.
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'", "'unsafe-eval'"],
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}
