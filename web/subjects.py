"""Each front has one module per subject. They are found here, so that no list can miss one."""

import pkgutil
from importlib import import_module
from typing import Any


def collect(package: str, name: str) -> list[Any]:
    """The items of the lists called `name` in the modules of a package and its subpackages."""
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    modules = [import_module(module.name) for module in found if module.name != f"{package}.urls"]
    return [item for module in modules for item in getattr(module, name, [])]
