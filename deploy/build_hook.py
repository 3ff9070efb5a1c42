"""Compiles the translations into the wheel, which may be installed where nobody can write."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTranslations(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        runpy.run_path(str(Path(self.root, "config", "translations.py")))["compile_stale"]()
        build_data["artifacts"].append("*.mo")
