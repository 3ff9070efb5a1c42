"""A backup of a running service, restored into a new installation."""

import subprocess

from tests.service import AVS_EVAL, Service, wait_for


def fill(tenant):
    for path, body in [
        ("products", {"slug": "shop", "name": "Mağaza", "language": "de"}),
        ("products/shop/pipelines", {"slug": "words", "retriever": "bm25", "ranker": None}),
        ("products/shop/pipelines/words/promote", {"force": True}),
        ("products/shop/questions", {"question": "Rückgabe?", "evidence": [{"document": "a.txt"}]}),
    ]:
        tenant.api("POST", path, json=body).raise_for_status()
    tenant.api("PATCH", "settings", json={"anthropic_api_key": "sk-ant-kept"}).raise_for_status()
    tenant.api("POST", "products/shop/documents", files={"file": ("a.txt", "Rückgabe in 30 Tagen.")})
    wait_for(lambda: tenant.api("GET", "/admin/evaluation/latest").ok)
    return tenant.api("GET", "/admin/evaluation/latest").json()["run_id"]


def replies(tenant, run_id):
    paths = [
        *("products", "settings", "/admin/evaluation/latest", "/admin/evaluation/trend"),
        *(f"products/shop/{part}" for part in ("documents", "questions", "questions.csv", "pipelines")),
        *(f"runs/{run_id}/{part}" for part in ("results", "report.json")),
    ]
    answers = {path: tenant.api("GET", path) for path in paths}
    assert [path for path, answer in answers.items() if not answer.ok] == []
    gauges = [line for line in tenant.service.metrics().splitlines() if "quality_alert{" in line]
    return {path: answer.text.replace(tenant.url, "") for path, answer in answers.items()}, gauges


def test_a_restored_installation_gives_the_same_replies(tmp_path):
    file = tmp_path / "backup.zip"
    with Service(tmp_path / "old") as old:
        tenant = old.new_tenant()
        run_id = fill(tenant)
        before = replies(tenant, run_id)
        old.command("backup", file)
    assert file.stat().st_mode & 0o077 == 0

    new = tenant.service = Service(tmp_path / "new")

    def restore():
        command = [*AVS_EVAL, "restore", "-"]
        return subprocess.run(command, input=file.read_bytes(), env=new.environment, capture_output=True)

    assert b"AVS_ENCRYPTION_KEYS" in restore().stderr
    (new.home / "encryption_keys").write_text((old.home / "encryption_keys").read_text())
    assert restore().returncode == 0
    with new:
        assert replies(tenant, run_id) == before
        assert b"has tenants or users already" in restore().stderr
        started = tenant.api("POST", "/admin/evaluation/run", json={}).json()
        assert tenant.wait_for_run(started["run_id"])["metrics"]["recall_at_5"] == 1
