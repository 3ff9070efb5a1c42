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

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = AVS_SCHEME == "https"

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
