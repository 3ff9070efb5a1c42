"""Installs PostgreSQL and Valkey from conda-forge, once per user."""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

from config.embedded.locks import exclusively
from config.home import StartupError, cache_folder

PACKAGES = ("postgresql 17.*", "valkey-server >=8")
FOLDER = "postgresql-17"


def program(name: str) -> Path:
    """The path of a program such as `initdb`. The first call downloads the packages."""
    prefix = cache_folder() / FOLDER
    if not (prefix / ".complete").exists():
        _install_once(prefix)
    return prefix / "bin" / name


def _install_once(prefix: Path) -> None:
    # Whatever the caller's umask, the servers' own user has to be able to run the programs.
    umask = os.umask(0o022)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with exclusively(prefix.with_suffix(".lock")):
            if (prefix / ".complete").exists():
                return
            sys.stderr.write(f"Installing PostgreSQL and Valkey into {prefix} ...\n")
            shutil.rmtree(prefix, ignore_errors=True)
            # The installer starts threads, which must not linger in a process that forks later.
            installer = subprocess.run(
                [sys.executable, "-P", "-m", __name__, prefix],
                capture_output=True,
                text=True,
                check=False,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
            if not (prefix / ".complete").exists():
                cause = installer.stderr.strip().rpartition("\n")[2]
                raise StartupError(
                    f"PostgreSQL and Valkey could not be installed from conda-forge: {cause}\n"
                    "Check the connection, or set DATABASE_URL and REDIS_URL to your own servers."
                )
    except OSError as error:
        raise StartupError(f"Cannot write to {prefix.parent}: {error}. Set AVS_CACHE.") from error
    finally:
        os.umask(umask)


async def _install(prefix: Path) -> None:
    import rattler

    downloads = prefix.parent / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        PACKAGES,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
    shutil.rmtree(downloads)
    (prefix / ".complete").touch()


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1])))
