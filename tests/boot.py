"""Starts private services before pytest-django reads the settings, and loads every module of fixtures."""

import os
import pkgutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from config.runtime import environment
from config.translations import compile_stale

FIXTURES = Path(__file__).parent / "fixtures"
KEPT = {"AVS_CACHE", "AVS_DATASETS"}


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    compile_stale()
    if config.getoption("numprocesses") and not hasattr(config, "workerinput"):
        # This process only hands out tests. The others would inherit its database, and share it.
        return
    stack = ExitStack()
    config.add_cleanup(stack.close)
    home = stack.enter_context(tempfile.TemporaryDirectory(prefix="avs-test-"))
    for name in [name for name in os.environ if name.startswith("AVS_") and name not in KEPT]:
        del os.environ[name]
    for name in ["DATABASE_URL", "REDIS_URL", "ANTHROPIC_BASE_URL"]:
        os.environ.pop(name, None)
    os.environ |= {"AVS_HOME": home, "AVS_DEVELOPMENT": "1", "DJANGO_SETTINGS_MODULE": "config.settings"}
    stack.enter_context(environment(durable=False))

    import django

    django.setup()
    pytest.register_assert_rewrite("tests.fixtures")
    for module in pkgutil.iter_modules([str(FIXTURES)]):
        config.pluginmanager.import_plugin(f"tests.fixtures.{module.name}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With two processes, one takes all tests of the running service, first, and files stay together."""
    for item in items:
        group = "service" if "service" in item.fixturenames else item.path.stem + item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: "service" not in item.fixturenames)
