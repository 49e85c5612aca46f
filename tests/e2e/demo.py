"""`make demo`, started and stopped as a user does."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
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
