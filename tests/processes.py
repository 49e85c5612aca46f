"""Running the real `curaloop` command and its servers."""

import fcntl
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import httpx

ROOT = Path(__file__).parent.parent
CURALOOP = str(Path(sys.executable).parent / "curaloop")
# Below those that the system hands out, any of which a client may take before the server has started.
_PORTS = iter(random.Random().sample(range(20000, 32000), 12000))


@cache
def _reservations():
    """A file with a byte for each port, which the process that has the port keeps locked until it ends."""
    return os.open(Path(tempfile.gettempdir()) / f"curaloop-test-ports-{os.getuid()}", os.O_CREAT | os.O_RDWR)


def free_port():
    """A port on which nothing listens, and which no other test of any running process is given."""
    while True:
        port = next(_PORTS)
        with suppress(OSError):
            fcntl.lockf(_reservations(), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            socket.create_server(("127.0.0.1", port)).close()
            return port


def eventually(probe, *, seconds=90):
    """Wait for `probe` to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        if found := probe():
            return found
        assert began < deadline, f"still {found!r} after {seconds} s"
        # A probe that runs a command would otherwise take the processor from the work that it waits for.
        time.sleep(min(max(0.25, 3 * (time.monotonic() - began)), 10))


def is_up(url):
    try:
        return httpx.get(f"{url}/health", follow_redirects=True).is_success
    except httpx.HTTPError:
        return False


def outer_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("CURALOOP_")}


def run_afresh(arguments, **options):
    return subprocess.run([CURALOOP, *arguments], capture_output=True, text=True, **options)


# Under pytest, commands are forked instead. Servers and workers always start afresh.
run_command = run_afresh


class Installation:
    """A `CURALOOP_HOME` with its settings, given in lower case and without the prefix."""

    def __init__(self, home, **settings):
        self.home = Path(home)
        self.settings = {"home": home, "public_url": f"http://127.0.0.1:{free_port()}"} | settings
        self.url = self.settings["public_url"]

    @property
    def environment(self):
        own = {
            f"CURALOOP_{name.upper()}": str(value)
            for name, value in self.settings.items()
            if value is not None
        }
        return outer_environment() | own

    def run(self, *arguments, ok=True, stdin=""):
        done = run_command(list(map(str, arguments)), env=self.environment, input=stdin, timeout=900)
        assert (done.returncode == 0) == ok, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def exported(self, project, *options):
        lines = self.run("export", "--project", project, "--to", "jsonl", *options).stdout.split("\n")
        return [json.loads(line) for line in lines if line]

    @contextmanager
    def serving(self, *options):
        self.home.mkdir(parents=True, exist_ok=True)
        log = self.home / "serve.log"
        command = [CURALOOP, "serve", "--port", self.url.rpartition(":")[2], *options]
        with log.open("ab") as output:
            server = subprocess.Popen(command, env=self.environment, stdout=output, stderr=output)
        try:
            eventually(lambda: server.poll() is not None or is_up(self.url))
            assert server.poll() is None, log.read_text()
            yield server
        finally:
            server.terminate()
            server.wait(60)
