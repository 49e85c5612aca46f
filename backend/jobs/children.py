"""Child processes that end with their parent, however it ends."""

import os
import signal
import subprocess
import sys
import threading
from typing import IO

from backend.settings import PREFIX, Settings

_PATIENCE = 10  # seconds


def spawn(settings: Settings, *arguments: str, log: IO[bytes] | None = None) -> subprocess.Popen[bytes]:
    """Run a `curaloop` command. `-P` keeps a `model.py` in the current folder from hiding our package."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "backend.cli", *arguments],
        stdin=subprocess.PIPE,
        stdout=log,
        stderr=log,
        env={k: v for k, v in os.environ.items() if not k.upper().startswith(PREFIX)}
        | settings.environment(),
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
    """In a child: end when the parent's end of standard input closes, as it does even after `kill -9`."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
