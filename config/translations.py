"""Compiles the catalogues with Babel, since users' machines have no gettext programs."""

import os
import tempfile
from pathlib import Path

LOCALES = Path(__file__).parents[1] / "web" / "locale"


def compile_stale(folder: Path = LOCALES) -> None:
    for source in folder.glob("*/LC_MESSAGES/*.po"):
        target = source.with_suffix(".mo")
        is_stale = not target.exists() or target.stat().st_mtime < source.stat().st_mtime
        # A read-only installation keeps the catalogues that were compiled when it was built.
        if is_stale and os.access(source.parent, os.W_OK):
            _compile(source, target)


def _compile(source: Path, target: Path) -> None:
    from babel.messages import mofile, pofile

    with source.open("rb") as text:
        catalogue = pofile.read_po(text, abort_invalid=True)
    # Another process may be reading the old file.
    with tempfile.NamedTemporaryFile(dir=target.parent, suffix=".mo", delete=False) as draft:
        mofile.write_mo(draft, catalogue, use_fuzzy=False)
    Path(draft.name).chmod(0o644)
    Path(draft.name).replace(target)
