"""A real PostgreSQL and a real S3 server on loopback, and the fixtures that give tests a share of them."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx
import psycopg
import pytest

from backend.settings import Settings
from backend.store import Store
from tests.processes import ROOT, eventually, free_port

# These tests also run on PostgreSQL. So do those marked `postgresql`, which reach the queries that these do not.
ON_BOTH_DATABASES = (
    "tests/backend/store",
    "tests/backend/library",
    "tests/backend/studio/protocol/test_events.py",
    "tests/deployment",
)


def program(name):
    folders = [os.environ["PATH"], ROOT / ".cache/services/bin", *Path("/usr/lib/postgresql").glob("*/bin")]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    assert found, f"These tests need {name}; .ci/services.sh installs it."
    return found


class Postgres:
    def __init__(self, folder, *, user, password, options):
        self.folder, self.user, self.password, self.options = folder, user, password, options
        self.port, self.process = free_port(), None
        # PostgreSQL refuses to run as root.
        self._owner = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
        (folder / "password").write_text(password)
        if self._owner:
            for path in (folder, folder / "password"):
                shutil.chown(path, "nobody")
        command = [program("initdb"), folder / "data", f"--username={user}", f"--pwfile={folder}/password"]
        command += ["--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run(command, check=True, capture_output=True, **self._owner)

    def url(self, database):
        return f"postgresql://{self.user}:{quote(self.password, safe='')}@127.0.0.1:{self.port}/{database}"

    def start(self):
        where = ["-D", self.folder / "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [program("postgres"), *where, *self.options], stderr=log, **self._owner
            )
        eventually(lambda: self.process.poll() is not None or self._is_ready())
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def crash(self):
        """Stop at once, with no checkpoint."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(60)

    def new_database(self, name=None, *, template="template1"):
        name = name or f"test_{secrets.token_hex(4)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _is_ready(self):
        command = [program("pg_isready"), "--quiet", "--host=127.0.0.1", f"--port={self.port}"]
        return subprocess.run(command).returncode == 0


@contextmanager
def running_postgres(*, user="curaloop", password="made-up", options=()):
    with tempfile.TemporaryDirectory(prefix="curaloop-postgres-") as folder:
        server = Postgres(Path(folder), user=user, password=password, options=options)
        server.start()
        try:
            yield server
        finally:
            server.crash()


@pytest.fixture(scope="session")
def postgres():
    # Flushing a hundred databases takes minutes, and no test cuts the power.
    with running_postgres(options=("-c", "fsync=off")) as server:
        yield server


def pytest_generate_tests(metafunc):
    test = metafunc.definition
    if "database_url" in metafunc.fixturenames and (
        test.nodeid.startswith(ON_BOTH_DATABASES) or test.get_closest_marker("postgresql")
    ):
        kinds = ["sqlite", pytest.param("postgresql", marks=pytest.mark.e2e)]
        metafunc.parametrize("database_url", kinds, indirect=True)


@pytest.fixture(scope="session")
def migrated_database(postgres, tmp_path_factory):
    """Its name. Copying it is far quicker than migrating a database for each test's store."""
    url = postgres.new_database("migrated")
    with Store(Settings(home=tmp_path_factory.mktemp("migrating"), database_url=url)):
        return "migrated"


@pytest.fixture
def database_url(request):
    """A new database. None stands for the default, SQLite in the home."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield None
        return
    postgres = request.getfixturevalue("postgres")
    is_migrated = "store" in request.fixturenames
    url = postgres.new_database(
        template=request.getfixturevalue("migrated_database") if is_migrated else "template1"
    )
    yield url
    # Its hundreds of files are far quicker to remove before the system has written them to the disk.
    postgres.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """The settings for a SeaweedFS that has the bucket `curaloop`."""
    import s3fs

    folder, key, secret = tmp_path_factory.mktemp("s3"), "made-up-key", "made-up-secret"
    user = {"name": "tests", "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    command = [program("weed"), "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"]
    command += ["-s3.port.iceberg=0", f"-s3.config={folder}/users.json", "-master.telemetry=false"]
    command += ["-master.volumeSizeLimitMB=64", "-volume.max=20", "-volume.minFreeSpace=0"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with (folder / "log").open("wb") as log, pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            eventually(lambda: server.poll() is not None or _answers(endpoint))
            assert server.poll() is None, (folder / "log").read_text()
            s3fs.S3FileSystem(endpoint_url=endpoint, key=key, secret=secret).mkdir("curaloop")
            yield {"s3_endpoint": endpoint, "s3_access_key": key, "s3_secret_key": secret}
        finally:
            server.kill()
            server.wait()


@pytest.fixture
def bucket(s3):
    """The settings for a new model store in the bucket."""
    return s3 | {"model_store": f"s3://curaloop/{secrets.token_hex(4)}"}


def _answers(endpoint):
    try:
        return httpx.get(f"{endpoint}/status").is_success
    except httpx.HTTPError:
        return False
