"""Curaloop installed outside the checkout, from a wheel and from a git URL."""

import json
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from backend.web import create_app
from tests import processes
from tests.backend.requests import CONFIG, FakeProject, config_with, marked
from tests.deployment.machines import opened
from tests.processes import ROOT, Installation

TEXT = "Patients given aspirin developed asthma."


def wheel(folder):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "-o", folder, ROOT], check=True, capture_output=True
    )
    [built] = folder.glob("*.whl")
    assert built.stat().st_size <= 55_000_000
    return str(built)


def install(source, folder, monkeypatch):
    """Into a new environment, whose command the installations then run. Gives its folder of packages."""
    venv = folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    python = venv / "bin" / "python"
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", source], check=True
    )
    # The dependencies are borrowed, but not the checkout: .pth files are not read in a folder added this way.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(p for p in sys.path if p.endswith("site-packages")))
    (folder / "model.py").write_text("raise SystemExit('a file of the user was imported')")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(processes, "CURALOOP", str(venv / "bin" / "curaloop"))
    monkeypatch.setattr(processes, "run_command", processes.run_afresh)
    found = subprocess.check_output(
        [python, "-P", "-c", "import backend; print(backend.__file__)"], text=True
    )
    assert venv in Path(found.strip()).parents
    return packages


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The model of a project in the checkout's installation, and what that project suggests for the note."""
    folder = tmp_path_factory.mktemp("exporting")
    curaloop = Installation(folder / "home")
    with opened(curaloop) as store:
        project = FakeProject(create_app(store).test_client(), store, config=config_with("Disease", "Group"))
        project.annotate("Patients came.", ("Patients", "Group"))
    (folder / "note.txt").write_text(TEXT)
    expected = curaloop.run("predict", folder / "note.txt", "--project", 1).stdout
    assert [span["label"] for span in json.loads(expected)["spans"]] == ["Group", "Disease"]
    curaloop.run("models", "export", "--project", 1, "-o", folder / "model.zip")
    return folder / "model.zip", expected


def test_copy_from_a_git_url_has_every_file_and_migrates(tmp_path, monkeypatch):
    packages = install(f"git+{ROOT.as_uri()}", tmp_path, monkeypatch)
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", "backend", "corpora", "migrations", "model"]
    committed = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    assert "model/starter/card.json" in committed
    assert [name for name in committed if not (packages / name).exists()] == []
    assert Installation(tmp_path / "home").json("status")["workers"] == 0


def test_copy_from_a_wheel_migrates_serves_and_predicts(exported, tmp_path, monkeypatch):
    install(wheel(tmp_path / "dist"), tmp_path, monkeypatch)
    (tmp_path / "note.txt").write_text(TEXT)
    curaloop = Installation(tmp_path / "home")
    assert len(json.loads(curaloop.run("predict", "note.txt").stdout)["spans"]) == 3
    file, expected = exported
    asked = ("predict", "note.txt", "--model")
    version = curaloop.json("models", "import", file)["version"]
    assert [curaloop.run(*asked, name).stdout for name in (file, version)] == [expected] * 2
    with curaloop.serving():
        body = {"project": "1.1", "label_config": CONFIG, "tasks": [{"id": 1, "data": {"text": TEXT}}]}
        [prediction] = httpx.post(f"{curaloop.url}/predict", json=body, timeout=60).json()["results"]
        assert marked(prediction["result"]) == [("aspirin", "Chemical"), ("asthma", "Disease")]
        assert httpx.get(curaloop.url, timeout=60).is_success
        scripts = ROOT / "backend/web/curate/static"
        for path in (scripts / "vendor/preact-LICENSE.txt", *scripts.rglob("*.js")):
            assert (
                httpx.get(f"{curaloop.url}/curate/{path.relative_to(scripts)}").content == path.read_bytes()
            )
        processes.eventually(lambda: curaloop.json("status")["workers"] == 1)
