"""Running a `curaloop` command in a fork of a process that has imported the libraries already.

Most of a short command's time goes to imports, and the tests run hundreds of them. A fork is still a process of its
own, with its own environment, streams and exit status.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_IMPORTED = [
    "alembic.command",
    "backend.cli",
    "backend.store",
    "backend.web",
    "httpx",
    "huey",
    "numba",
    "psycopg",
    *(f"label_studio_sdk.{part}.client" for part in ("ml", "predictions", "projects", "users", "webhooks")),
    "label_studio_sdk.client",
]


def run_forked(arguments, *, env, input, timeout):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_IMPORTED)
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(input)
        process = context.Process(target=_command, args=(arguments, env, streams))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        return subprocess.CompletedProcess(arguments, process.exitcode, *map(Path.read_text, streams[1:]))


def _command(arguments, environment, streams):
    from backend.cli import main

    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR | os.O_CREAT), number)
    sys.argv = ["curaloop", *arguments]
    with open(0, closefd=False) as sys.stdin:
        main()
