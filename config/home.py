"""The installation's folder, AVS_HOME, and the small values that are kept in it."""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


class StartupError(Exception):
    """The service cannot start. The text tells the operator why."""


def is_root() -> bool:
    return os.geteuid() == 0


def home_folder() -> Path:
    if chosen := os.environ.get("AVS_HOME"):
        return Path(chosen).expanduser().resolve()
    if is_root():
        return Path("/var/lib/avs-eval")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "avs-eval"


def cache_folder() -> Path:
    """Downloaded programs. All of a user's installations share them."""
    if chosen := os.environ.get("AVS_CACHE"):
        return Path(chosen).expanduser().resolve()
    if is_root():
        # The servers run as an unprivileged user, who cannot enter root's own folder.
        return Path("/var/cache/avs-eval" if sys.platform == "linux" else "/Library/Caches/avs-eval")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "avs-eval"


def create(home: Path) -> None:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StartupError(f"Cannot create {home}: {error.strerror}. Set AVS_HOME.") from error
    if not os.access(home, os.W_OK | os.X_OK):
        raise StartupError(f"Cannot write to {home}. Set AVS_HOME to a folder of your own.")


def secret(home: Path, name: str, generate: Callable[[], str]) -> str:
    """Read a secret, generating it on first use. Processes that race get the same value."""
    path = home / name
    if not path.exists():
        create(home)
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:  # mode 0600
            draft.write(generate() + "\n")
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def remember(home: Path, name: str, value: str) -> None:
    """Replace a kept value in one step, readable by its owner only."""
    create(home)
    with tempfile.NamedTemporaryFile("w", dir=home, delete=False) as draft:
        draft.write(value + "\n")
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(home / name)


def recall(home: Path, name: str) -> str | None:
    try:
        return (home / name).read_text().strip()
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None
