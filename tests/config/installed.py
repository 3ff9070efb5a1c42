"""Installs the project as a user would, and runs the demo from another folder: `make test-install`.

To stay quick, the new environment borrows this one's dependencies.
"""

import re
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from tests.service import ROOT, Service


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    [built] = folder.glob("*.whl")
    names = zipfile.ZipFile(built).namelist()
    assert {name[:-3] for name in names if name.endswith(".po")} == {
        name[:-3] for name in names if name.endswith(".mo")
    }
    return built


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_runs_from_any_folder(source, tmp_path, page):
    environment = tmp_path / "venv"
    venv.create(environment)
    python = environment / "bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source(tmp_path)]
    subprocess.run(install, check=True, env=Service(tmp_path).environment | {"PYTHONPATH": ""})
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (tmp_path / "config.py").write_text("raise SystemExit('the current folder must not be imported')")
    failed = []
    page.on("response", lambda reply: reply.status >= 400 and failed.append(reply.url))

    with Service(
        tmp_path / "home", "--demo", program=[environment / "bin/avs-eval"], PYTHONPATH=""
    ) as service:
        page.goto(re.search(r"http://demo\.\S+", service.output()).group())
        assert page.get_by_text("Handbuch").count()  # the demo comes from resources/
        german = service.request(
            "GET", "/admin/login/", host="demo.localhost", headers={"Accept-Language": "de"}
        )

    assert "Anmelden" in german.text
    assert failed == []
    assert "Traceback" not in service.output()
