import runpy
import secrets

import pytest

from config.home import StartupError
from config.processes import run_web
from config.runtime import environment
from config.settings import services
from config.startup import prepare_database, refuse_unsafe_settings


@pytest.fixture
def production(settings):
    settings.AVS_SCHEME = "https"
    settings.AVS_METRICS_TOKEN = secrets.token_urlsafe()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    refuse_unsafe_settings()
    return settings


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("DEBUG", True, "DEBUG"),
        ("AVS_DEMO", True, "demo"),
        ("SECRET_KEY", "short", "AVS_SECRET_KEY"),
        ("SECRET_KEY", "ab" * 40, "AVS_SECRET_KEY"),
        ("AVS_METRICS_TOKEN", "secret", "AVS_METRICS_TOKEN"),
        ("AVS_ENCRYPTION_KEYS", ["password"], "AVS_ENCRYPTION_KEYS"),
        ("AVS_OUTBOUND_ALLOW", ["intranet"], "AVS_OUTBOUND_ALLOW"),
        ("AVS_BASE_DOMAIN", "https://eval.example", "AVS_BASE_DOMAIN"),
        ("AVS_SCHEME", "HTTPS", "AVS_SCHEME"),
        ("REDIS_URL", "valkey://broker", "REDIS_URL"),
        ("EMAIL_BACKEND", "django.core.mail.backends.console.EmailBackend", "EMAIL_URL"),
    ],
)
def test_production_refuses_an_unsafe_setting_and_names_it(production, name, value, named):
    setattr(production, name, value)

    with pytest.raises(StartupError, match=named):
        refuse_unsafe_settings()


def test_production_does_not_make_up_keys_for_a_shared_database(monkeypatch):
    monkeypatch.setenv("AVS_SCHEME", "https")
    monkeypatch.delenv("AVS_ENCRYPTION_KEYS")

    with pytest.raises(StartupError, match="Set AVS_ENCRYPTION_KEYS"), environment():
        pass


@pytest.mark.parametrize("name", ["AVS_OUTBOUND_ALLOW", "AVS_EMBEDDERS", "AVS_RANKERS"])
def test_a_list_may_have_spaces_after_its_commas(monkeypatch, name):
    monkeypatch.setenv(name, "first, second")

    assert runpy.run_path(services.__file__)[name][-2:] == ["first", "second"]


def test_a_pooler_that_shares_sessions_is_refused(monkeypatch):
    monkeypatch.setattr("tenants.pooling.sessions_are_shared", lambda: True)

    with pytest.raises(StartupError, match="Use session mode"):
        prepare_database(migrate=True)


def test_plain_http_is_refused_beyond_loopback():
    with pytest.raises(StartupError, match="AVS_SCHEME=https"):
        run_web("0.0.0.0:0", processes=1, threads=1)
