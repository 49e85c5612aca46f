"""`make demo`, started and stopped as a user does."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass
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
            re.findall(r"^(Open|Email|Password|Dashboard) +(\S+)$", output.read_text(), re.MULTILINE)
        )
        url, project = re.fullmatch(r"(.*)/projects/(\d+)/data", printed["Open"]).groups()
        token = json.loads((folder / "demo.json").read_text())["token"]
        curaloop = Installation(
            folder / "curaloop",
            public_url=printed["Dashboard"],
            label_studio_url=url,
            label_studio_token=token,
        )
        yield Demo(folder, url, int(project), printed["Email"], printed["Password"], token, curaloop)
    finally:
        if make.poll() is None:
            os.killpg(make.pid, signal.SIGINT)  # What Ctrl-C does.
        make.wait(60)
