"""Workers, and installations of several machines, each of which is a home of its own."""

import subprocess
from contextlib import ExitStack, contextmanager

from backend.settings import Settings
from backend.store import Store
from tests.processes import CURALOOP, Installation, eventually


def opened(installation):
    return Store(Settings(**installation.settings))


@contextmanager
def working(installation):
    installation.home.mkdir(parents=True, exist_ok=True)
    log = installation.home / "worker.log"
    with log.open("wb") as output:
        worker = subprocess.Popen([CURALOOP, "worker"], env=installation.environment, stderr=output)
    try:
        eventually(lambda: worker.poll() is not None or "has started" in log.read_text())
        assert worker.poll() is None, log.read_text()
        yield worker
    finally:
        worker.terminate()
        worker.wait(60)


@contextmanager
def cluster(folder, **settings):
    """Two servers and two workers that share only what the settings name. Gives the servers."""
    servers = [Installation(folder / f"server-{n}", **settings) for n in (1, 2)]
    with ExitStack() as stack:
        for number, server in enumerate(servers, 1):
            stack.enter_context(server.serving("--no-worker"))
            stack.enter_context(working(Installation(folder / f"worker-{number}", **settings)))
        yield servers
