"""How each embedded server is set up, started and reached. Neither opens a TCP port."""

import hashlib
import os
import pwd
import re
import shutil
import socket
import stat
import subprocess
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Any

from config.embedded.locks import Daemon
from config.embedded.programs import program
from config.home import StartupError, is_root

# Unix socket paths end at about 100 bytes, and a URL gives meaning to most punctuation.
USABLE_IN_URL = re.compile(r"[\w./-]{1,70}", re.ASCII)


class Server(ABC):
    name: str
    variable: str

    def __init__(self, home: Path) -> None:
        self.folder = home / self.name
        self.daemon = Daemon(home, self.name)

    @abstractmethod
    def prepare(self, *, durable: bool) -> None:
        """Install the program and create the data folder, where they are missing."""

    @abstractmethod
    def start(self, *, durable: bool) -> subprocess.Popen[bytes]: ...

    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def is_ready(self) -> bool: ...

    def socket_folder(self) -> Path:
        return short_path(self.folder.parent) / self.name


class Postgres(Server):
    name = "postgres"
    variable = "DATABASE_URL"

    def prepare(self, *, durable: bool) -> None:
        initdb, postgres = program("initdb"), program("postgres")
        if self.folder.exists():
            hand_over(self.folder)
            return
        # A start that is interrupted here leaves only a draft behind.
        draft = self.folder.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        hand_over(draft)
        data = seen_from_inside(draft)
        # ICU folds umlauts whatever locales the machine has.
        locale = ["--encoding=UTF8", "--locale-provider=icu", "--icu-locale=und", "--locale=C"]
        run_in(draft, [initdb, "-D", data, "--username=avs", "--auth=trust", "--no-sync", *locale])
        run_in(draft, [postgres, "--single", "-F", "-D", data, "postgres"], "CREATE DATABASE avs")
        if durable:
            run_in(draft, [initdb, "-D", data, "--sync-only"])
        draft.rename(self.folder)

    def start(self, *, durable: bool) -> subprocess.Popen[bytes]:
        # Our lock has shown that no server runs. After a crash, the id in these files may be
        # another process's, and PostgreSQL would refuse to start.
        for leftover in ("postmaster.pid", ".s.PGSQL.5432.lock"):
            (self.folder / leftover).unlink(missing_ok=True)
        options = {
            "listen_addresses": "",
            "port": "5432",
            "unix_socket_directories": ".",
            "unix_socket_permissions": "0700",
            "max_connections": "200",
            "timezone": "UTC",
            "jit": "off",
            "default_toast_compression": "lz4",
            "log_checkpoints": "off",
            "log_min_error_statement": "panic",  # statements hold customers' text
            "log_error_verbosity": "terse",
            # A dump or a migration locks every table of every tenant at once.
            "max_locks_per_transaction": "1024",
        }
        if not durable:
            options |= dict.fromkeys(("fsync", "full_page_writes"), "off")
        flags = [f"--{name}={value}" for name, value in options.items()]
        command = [program("postgres"), "-D", seen_from_inside(self.folder), *flags]
        return self.daemon.start(command, **process_options(self.folder))  # type: ignore[arg-type]

    def url(self) -> str:
        return f"postgresql://avs@:5432/avs?host={self.socket_folder()}"

    def is_ready(self) -> bool:
        check = [str(program("pg_isready")), "--quiet", "--dbname", self.url()]
        return subprocess.run(check, check=False).returncode == 0


class Valkey(Server):
    name = "valkey"
    variable = "REDIS_URL"

    def prepare(self, *, durable: bool) -> None:
        program("valkey-server")
        hand_over(self.folder)

    def start(self, *, durable: bool) -> subprocess.Popen[bytes]:
        # Nothing is saved: PostgreSQL is the record, and the broker only wakes workers.
        flags = ["--port", "0", "--unixsocket", "valkey.sock", "--unixsocketperm", "700"]
        command = [str(program("valkey-server")), *flags, "--save", "", "--loglevel", "warning"]
        return self.daemon.start(command, **process_options(self.folder))

    def url(self) -> str:
        return f"unix://{self.socket_folder()}/valkey.sock"

    def is_ready(self) -> bool:
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(5)
            connection.connect(str(self.socket_folder() / "valkey.sock"))
            connection.sendall(b"PING\r\n")
            return connection.recv(16).startswith(b"+PONG")
        return False


SERVERS: dict[str, type[Server]] = {"postgres": Postgres, "valkey": Valkey}


def unprivileged_user() -> pwd.struct_passwd:
    """PostgreSQL refuses to run as root."""
    return pwd.getpwnam("nobody")


def hand_over(folder: Path) -> None:
    """Make a private folder that belongs to the user who runs the servers."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if is_root() and folder.stat().st_uid != (user := unprivileged_user()).pw_uid:
        for path in (*folder.rglob("*"), folder):
            os.lchown(path, user.pw_uid, user.pw_gid)


def process_options(folder: Path) -> dict[str, Any]:
    # An empty environment keeps our secrets, and the user's PG* variables, from the servers.
    options: dict[str, Any] = {"cwd": folder, "env": {"PATH": os.defpath, "LC_ALL": "C"}}
    if is_root():
        user = unprivileged_user()
        options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
    return options


def seen_from_inside(folder: Path) -> str:
    """Name the folder for a process that starts in it, but may not enter its parents."""
    return "/proc/self/cwd" if is_root() and sys.platform == "linux" else str(folder)


def run_in(folder: Path, command: list[str | Path], stdin: str = "") -> None:
    try:
        subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            text=True,
            check=True,
            **process_options(folder),
        )
    except subprocess.CalledProcessError as error:
        raise StartupError(f"The database could not be created:\n{error.stderr}") from error
    except PermissionError as error:
        raise StartupError(
            f"The database's user may not run {command[0]}. "
            "Set AVS_CACHE to a folder that every user can read."
        ) from error


def short_path(home: Path) -> Path:
    """The home folder, or a link to it where its own path would not do for a socket."""
    if USABLE_IN_URL.fullmatch(str(home)):
        return home
    # Not TMPDIR: it may be long too, and every command has to find the same link.
    links = Path(f"/tmp/avs-eval-{os.geteuid()}")
    links.mkdir(mode=0o700, exist_ok=True)
    found = links.lstat()
    if found.st_uid != os.geteuid() or found.st_mode & 0o077 or not stat.S_ISDIR(found.st_mode):
        raise StartupError(f"{links} is not private. Remove it, or choose a shorter AVS_HOME.")
    link = links / hashlib.sha256(bytes(home)).hexdigest()[:16]
    with suppress(FileExistsError):
        link.symlink_to(home)
    return link
