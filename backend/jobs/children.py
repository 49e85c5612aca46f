"""Child processes that end with their parent, however it ends."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO

import psutil

from backend.settings import PREFIX, Settings

_PATIENCE, _LOOK_EVERY = 10, 0.2  # seconds
# On Windows, a virtual environment's launcher stands between a process and the one that started it.
_PARENT = "_CURALOOP_PARENT"


def spawn(settings: Settings, *arguments: str, log: IO[bytes] | None = None) -> subprocess.Popen[bytes]:
    """Run a `curaloop` command. `-P` keeps a `model.py` in the current folder from hiding our package."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "backend.cli", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        env={k: v for k, v in os.environ.items() if not k.upper().startswith(PREFIX)}
        | settings.environment()
        | {_PARENT: str(os.getpid())},
        # Out of Ctrl-C's reach. A session of its own would also undo its niceness under Linux's autogroups.
        process_group=0,
    )


def stop(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.communicate(timeout=_PATIENCE)
    except subprocess.TimeoutExpired:
        child.kill()
        child.communicate()


def follow_parent() -> None:
    """In a child: end when the parent has, even by `kill -9`.

    It looks for the process, since on Windows a thread that waits on a pipe can block the loading of libraries.
    """

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(int(os.environ.get(_PARENT) or os.getppid()))
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_LOOK_EVERY)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
