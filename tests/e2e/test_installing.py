"""Curaloop installed outside the checkout, from a wheel and from a git URL."""

import json
import site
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
    assert built.stat().st_size <= 45_000_000
    return str(built)


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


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


@pytest.mark.parametrize("source", [wheel, git_url])
def test_installed_copy_migrates_serves_and_predicts(source, exported, tmp_path, monkeypatch):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    python = venv / "bin" / "python"
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "--python",
            python,
            "install",
            "-q",
            "--no-deps",
            source(tmp_path / "dist"),
        ],
        check=True,
    )
    # The dependencies are borrowed, but not the checkout: .pth files are not read in a folder added this way.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    (tmp_path / "model.py").write_text("raise SystemExit('a file of the user was imported')")
    (tmp_path / "note.txt").write_text(TEXT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(processes, "CURALOOP", str(venv / "bin" / "curaloop"))
    found = subprocess.check_output(
        [python, "-P", "-c", "import backend; print(backend.__file__)"], text=True
    )
    assert venv in Path(found.strip()).parents

    curaloop = Installation(tmp_path / "home")
    assert len(json.loads(curaloop.run("predict", "note.txt").stdout)["spans"]) == 2
    if source is wheel:
        file, expected = exported
        asked = ("predict", "note.txt", "--model")
        version = curaloop.json("models", "import", file)["version"]
        assert [curaloop.run(*asked, name).stdout for name in (file, version)] == [expected] * 2
    with curaloop.serving():
        body = {"project": "1.1", "label_config": CONFIG, "tasks": [{"id": 1, "data": {"text": TEXT}}]}
        [prediction] = httpx.post(f"{curaloop.url}/predict", json=body, timeout=60).json()["results"]
        assert marked(prediction["result"]) == [("aspirin", "Chemical"), ("asthma", "Disease")]
        assert httpx.get(curaloop.url, timeout=60).is_success
        processes.eventually(lambda: curaloop.json("status")["workers"] == 1)
