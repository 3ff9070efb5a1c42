"""The embedded servers, used by separate processes as commands use them."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import psycopg
import pytest
import redis
from cryptography.fernet import Fernet

from config.embedded.locks import Daemon
from config.embedded.programs import program
from config.home import cache_folder, is_root
from tests.service import ROOT, clean_environment, is_alive, wait_for

USER = """
import json, os, sys
from config.runtime import environment
with environment(durable=False):
    print(json.dumps(dict(os.environ)), flush=True)
    sys.stdin.read()
"""
DAEMONS = ["postgres", "valkey", "postgres-keeper", "valkey-keeper"]


class User:
    """A command that stays inside `environment()` until it is told to leave."""

    def __init__(self, home, python=sys.executable, uid=None, **variables):
        self.process = subprocess.Popen(
            [python, "-c", USER],
            cwd="/",
            user=uid,
            env=clean_environment(home, **variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def ready(self):
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.variables = json.loads(line)
        return self

    def sql(self, statement):
        with psycopg.connect(self.variables["DATABASE_URL"], autocommit=True) as database:
            cursor = database.execute(statement)
            return cursor.fetchone() if cursor.description else None

    def is_served(self):
        try:
            with redis.from_url(self.variables["REDIS_URL"]) as broker:
                return broker.ping() and self.sql("SELECT 1") == (1,)
        except (psycopg.OperationalError, redis.ConnectionError):
            return False

    def leave(self):
        return self.process.communicate()[1] if not self.process.stdout.closed else ""


@pytest.fixture
def join():
    users = []

    def join(home, **variables):
        users.append(User(home, **variables))
        return users[-1]

    yield join
    for user in users:
        user.leave()


def running(home):
    return [name for name in DAEMONS if Daemon(home, name).is_running()]


def kill(home, name):
    process = psutil.Process(Daemon(home, name).pid())
    process.kill()
    wait_for(lambda: not is_alive(process))


def test_servers_run_until_the_last_of_several_users_leaves(join, tmp_path):
    racers = [join(tmp_path) for _ in range(3)]
    first, second, last = [user.ready() for user in racers]
    assert first.variables == second.variables == last.variables

    first.leave()
    second.leave()
    assert last.is_served()
    last.leave()
    assert running(tmp_path) == []


def test_a_killed_user_leaves_nothing_running_and_the_next_finds_the_data(join, tmp_path):
    user = join(tmp_path).ready()
    user.sql("CREATE TABLE kept AS SELECT 7")
    user.process.kill()
    wait_for(lambda: not running(tmp_path))

    assert join(tmp_path).ready().sql("TABLE kept") == (7,)


def test_a_power_cut_loses_nothing_even_if_the_old_process_id_is_taken(join, tmp_path):
    user = join(tmp_path).ready()
    user.sql("CREATE TABLE kept AS SELECT 7")
    for name in reversed(DAEMONS):
        kill(tmp_path, name)
    user.process.kill()
    wait_for(lambda: not running(tmp_path))
    stranger = subprocess.Popen(["sleep", "60"], user=(tmp_path / "postgres").stat().st_uid)
    pid_file = tmp_path / "postgres/postmaster.pid"
    pid_file.write_text(f"{stranger.pid}\n" + pid_file.read_text().partition("\n")[2])
    (tmp_path / "postgres.lock").write_text(str(stranger.pid))

    try:
        again = join(tmp_path).ready()
        assert again.sql("TABLE kept") == (7,)
        again.leave()
        assert stranger.poll() is None
    finally:
        stranger.kill()
        stranger.wait()


def test_dead_servers_come_back_and_a_dead_keeper_orphans_none(join, tmp_path):
    user = join(tmp_path).ready()
    kill(tmp_path, "postgres")
    kill(tmp_path, "valkey")
    wait_for(user.is_served)

    kill(tmp_path, "postgres-keeper")
    assert user.is_served()
    user.leave()
    assert running(tmp_path) == []


def test_any_folder_will_do_and_stays_private(join, tmp_path):
    private = tmp_path / "private"
    private.mkdir(mode=0o700)
    home = private / ("Prüfung, 100% & mehr " * 8).strip()
    user = join(home, LANG="C", PGPORT="1", PGDATA="/nowhere").ready()

    assert user.sql("SELECT lower('ÄÖÜ'), 'Ä' ILIKE 'ä'") == ("äöü", True)
    assert user.sql("SHOW listen_addresses") == ("",)
    assert psutil.Process(Daemon(home, "postgres").pid()).uids().effective != 0
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (private, home, *home.iterdir())}
    assert modes["private"] == modes[home.name] == modes["postgres"] == 0o700
    assert modes["secret_key"] == modes["encryption_keys"] == 0o600


def test_secrets_are_generated_once_and_differ_between_installations(join, tmp_path):
    outside = {"DATABASE_URL": "postgresql:///unused", "REDIS_URL": "unix:///unused"}
    first, again, other = (join(tmp_path / name, **outside).ready().variables for name in ("a", "a", "b"))

    for variable in ("AVS_SECRET_KEY", "AVS_ENCRYPTION_KEYS"):
        assert first[variable] == again[variable] != other[variable]
    assert Fernet(first["AVS_ENCRYPTION_KEYS"])
    assert first["DATABASE_URL"] == outside["DATABASE_URL"]
    assert not (tmp_path / "a/postgres").exists()


def test_a_complete_environment_needs_no_folder(join, tmp_path):
    names = ["DATABASE_URL", "REDIS_URL", "AVS_SECRET_KEY", "AVS_ENCRYPTION_KEYS"]
    join(tmp_path / "home", **dict.fromkeys(names, "given")).ready()

    assert not (tmp_path / "home").exists()


def test_a_database_that_cannot_start_says_why(join, tmp_path):
    join(tmp_path).ready().leave()
    (tmp_path / "postgres/PG_VERSION").write_text("9\n")

    assert "database files are incompatible" in join(tmp_path).leave()
    assert running(tmp_path) == []


def test_ctrl_c_in_one_terminal_spares_the_servers_of_another(join, tmp_path):
    first, second = join(tmp_path).ready(), join(tmp_path).ready()
    groups = {os.getpgid(Daemon(tmp_path, name).pid()) for name in DAEMONS}
    assert os.getpgid(first.process.pid) not in groups

    first.process.send_signal(signal.SIGINT)
    first.leave()
    assert second.is_served()


@pytest.mark.skipif(not is_root(), reason="the other tests already run without root")
def test_an_ordinary_user_runs_the_servers_as_themselves(join):
    python = shutil.which("python3", path=os.defpath)
    if not python:
        pytest.skip("no Python that an ordinary user may run")
    program("postgres")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        shutil.copytree(ROOT / "config", folder / "config")
        shutil.chown(folder, "daemon")
        uid = folder.stat().st_uid
        user = join(
            "", python=python, uid=uid, HOME=name, PYTHONPATH=name, AVS_CACHE=str(cache_folder())
        ).ready()

        assert user.is_served()
        assert (folder / ".local/share/avs-eval/postgres").stat().st_uid == uid
        user.leave()
