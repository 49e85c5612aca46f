"""`make demo`, started and stopped as a user does."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tests.processes import ROOT, Installation, eventually, free_port, outer_environment


@dataclass
class Demo:
    folder: Path
    url: str
    project: int
    email: str
    password: str
    token: str
    curaloop: Installation


def copy_label_studio(demo_folder, folder):
    """A demo in `folder` then has no project of its own, but is spared the minute of Label Studio's first start."""
    source, target = (place / "label-studio" for place in (demo_folder, folder))
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("*.sqlite3*"))
    with (
        closing(sqlite3.connect(source / "label_studio.sqlite3", timeout=60)) as running,
        closing(sqlite3.connect(target / "label_studio.sqlite3")) as copy,
    ):
        running.backup(copy)
    login = json.loads((demo_folder / "demo.json").read_text())
    (folder / "demo.json").write_text(json.dumps(login | {"projects": {}}))


def running_demo(folder):
    """The demo that runs in this folder, with its first project."""
    login = json.loads((folder / "demo.json").read_text())
    settings = dict(re.findall(r"CURALOOP_(\w+_URL)=(\S+)", (folder / "env").read_text()))
    url, token, project = settings["LABEL_STUDIO_URL"], login["token"], min(login["projects"].values())
    curaloop = Installation(
        folder / "curaloop", public_url=settings["PUBLIC_URL"], label_studio_url=url, label_studio_token=token
    )
    return Demo(folder, url, project, login["email"], login["password"], token, curaloop)


@contextmanager
def make_demo(folder, *variables):
    output = folder.with_suffix(".out")
    command = [
        "make",
        "demo",
        f"DEMO={folder}",
        f"STUDIO_PORT={free_port()}",
        f"PORT={free_port()}",
        *variables,
    ]
    with output.open("wb") as log:
        make = subprocess.Popen(
            command, cwd=ROOT, env=outer_environment(), stdout=log, stderr=log, start_new_session=True
        )
    try:
        eventually(lambda: make.poll() is not None or "Ctrl-C" in output.read_text(), seconds=900)
        assert make.poll() is None, output.read_text()
        printed = dict(
            re.findall(r"^(Open|Email|Password|Token|Dashboard) +(\S+)$", output.read_text(), re.M)
        )
        demo, project = running_demo(folder), int(printed["Open"].split("/")[-2])
        assert printed == {
            "Open": f"{demo.url}/projects/{project}/data",
            "Email": demo.email,
            "Password": demo.password,
            "Token": demo.token,
            "Dashboard": demo.curaloop.url,
        }
        yield replace(demo, project=project)
    finally:
        if make.poll() is None:
            os.killpg(make.pid, signal.SIGINT)  # What Ctrl-C does.
        make.wait(60)
