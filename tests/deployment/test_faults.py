"""Real processes are killed, and their database and disk taken away."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from alembic import command
from sqlalchemy import select

from backend.jobs import training
from backend.loop import projects
from backend.loop.versions.lineage import lineage
from backend.store import leases
from backend.store.schema import alembic_config
from backend.store.tables import Base
from backend.store.tables.training import LeaseRow
from backend.store.training import registry, runs
from model.card import starter_version
from tests.deployment.curators import Curators, model_of, repeating
from tests.deployment.machines import opened, working
from tests.processes import Installation, eventually
from tests.services import running_postgres

KILLED_WHILE_SAVING = """
import os, signal, model
from backend.cli import main

def save_and_die(self, folder, save=model.Tagger.save, **options):
    save(self, folder, **options)
    (folder / "card.json").unlink()
    os.kill(os.getpid(), signal.SIGKILL)

model.Tagger.save = save_and_die
main()
"""


def history(store):
    with store.read() as session:
        return runs.history(session, projects.find(store, 1).id)


def serving(store):
    with store.read() as session:
        return lineage(session, projects.find(store, 1).id)[-1]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_server_killed_among_eight_writers_loses_no_acknowledged_correction(tmp_path, database_url):
    curaloop = Installation(tmp_path / "home", database_url=database_url)
    with curaloop.serving("--no-worker") as server, Curators(curaloop.url) as team:
        with repeating(lambda _: team.write(), threads=8):
            eventually(lambda: len(team.acknowledged) >= 60)
            server.kill()
            eventually(lambda: team.statuses["no answer"] >= 8)
        assert set(team.statuses) == {200, "no answer"}
    assert team.lost(curaloop.exported(1)) == []


def test_full_disk_acknowledges_nothing_and_serving_resumes_with_space(curaloop):
    with curaloop.serving("--no-worker") as server, Curators(curaloop.url) as team:
        assert team.write()
        room = (curaloop.home / "curaloop.db-wal").stat().st_size + 200_000
        limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (room, limits[1]))
        assert not all(team.write() for _ in range(200))
        assert team.send("/health")
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
        assert team.write()
        assert set(team.statuses) == {200, 503}
        server.kill()
    exported = curaloop.exported(1)
    assert (team.lost(exported), len(exported)) == ([], len(team.acknowledged))


def test_database_crash_loses_nothing_and_server_and_worker_outlive_it(tmp_path):
    with running_postgres() as postgres:
        curaloop = Installation(tmp_path / "home", database_url=postgres.new_database())
        with curaloop.serving(), Curators(curaloop.url) as team:
            team.send(
                "/setup",
                {
                    "project": team.project.name,
                    "schema": team.project.config,
                    "extra_params": {"retrain_after": 0},
                },
            )
            eventually(lambda: "curaloop_workers 1" in httpx.get(f"{curaloop.url}/metrics", timeout=60).text)
            with repeating(lambda _: team.write(), threads=4):
                eventually(lambda: len(team.acknowledged) >= 20)
                postgres.crash()
                eventually(lambda: team.statuses[503] >= 8)
            assert team.send("/health")
            assert "curaloop_database_up 0" in httpx.get(f"{curaloop.url}/metrics", timeout=60).text
            assert "The database cannot be used" in curaloop.run("status", ok=False).stderr
            eventually(lambda: "will be tried again" in (curaloop.home / "serve.log").read_text())
            postgres.start()
            assert team.write()
            assert set(team.statuses) == {200, 503}
            assert team.lost(curaloop.exported(1)) == []
            assert curaloop.json("status")["workers"] == 1
    log = (curaloop.home / "serve.log").read_text()
    assert {json.loads(line)["level"] for line in log.splitlines()} >= {"INFO", "ERROR"}
    assert postgres.password not in log
    assert "started again" not in log


def test_training_killed_while_running_or_saving_leaves_the_model_and_is_due_again(curaloop):
    with curaloop.serving("--no-worker"), Curators(curaloop.url) as team, opened(curaloop) as store:
        assert all(team.write() for _ in range(16))
        projects.request_training(store, projects.find(store, 1))
        with working(curaloop) as worker:
            eventually(lambda: history(store))
            with store.read() as session:
                trainer = session.scalars(select(LeaseRow.pid).where(LeaseRow.name.startswith("train"))).one()
            worker.kill()
        eventually(lambda: has_ended(trainer))
        assert (serving(store), history(store)[0].outcome) == (starter_version(), None)
        with store.read() as session:
            assert leases.count_workers(session) == 0

        with working(curaloop):
            eventually(lambda: len(history(store)) == 2 and history(store)[0].outcome, seconds=300)
        assert [(run.cause, run.outcome) for run in history(store)] == [
            ("the last training was interrupted", "promoted"),
            ("requested", "failed"),
        ]
        promoted = team.setup()
        assert promoted == history(store)[0].version

        train = [
            sys.executable,
            "-c",
            KILLED_WHILE_SAVING,
            "train",
            "--project",
            "1",
            "--set",
            "update_epochs=1",
        ]
        assert (
            subprocess.run(train, env=curaloop.environment, capture_output=True).returncode == -signal.SIGKILL
        )
        assert model_of(team.predict(team.new_task()[0])) == promoted
        with store.read() as session:
            assert [model.version for model in registry.versions(session)] == [promoted]
        assert [folder.name for folder in (curaloop.home / "files/models").glob("v*")] == [promoted]
        assert training.is_due(store, projects.find(store, 1))

    weights = next((curaloop.home / "files/models" / promoted).glob("*.safetensors"))
    os.truncate(weights, 1000)
    with curaloop.serving("--no-worker"), Curators(curaloop.url) as team:
        prediction = team.predict(team.project.add("She had asthma."))
        assert prediction["model_version"] == team.setup() == starter_version()
        assert prediction["result"]
    assert f"Model {promoted} is not served" in curaloop.run("status").stdout
    assert f"Model {promoted} cannot be loaded" in (curaloop.home / "serve.log").read_text()


@pytest.mark.parametrize("outdated", [False, True], ids=["empty", "outdated"])
def test_processes_starting_together_migrate_once(tmp_path, database_url, outdated):
    # On PostgreSQL each has a home of its own, so that no file lock helps.
    homes = [tmp_path / (f"home-{n}" if database_url else "home") for n in range(3)]
    installations = [Installation(home, database_url=database_url) for home in homes]
    if outdated:
        with opened(installations[0]) as store, store.write() as session:
            Base.metadata.drop_all(session.connection())
            session.connection().exec_driver_sql("DROP TABLE alembic_version")
            config = alembic_config()
            config.attributes["connection"] = session.connection()
            command.upgrade(config, "+1")
    start = (
        "from backend.jobs.queue import open_queue; from backend.cli.console import open_store;"
        "print(flush=True); input(); open_queue(open_store())"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    started = [
        subprocess.Popen([sys.executable, "-c", start], env=i.environment, **pipes) for i in installations
    ]
    for process in started:
        process.stdout.readline()
    for process in started:
        process.stdin.write(b"\n")
        process.stdin.flush()
    assert [(process.communicate()[1], process.returncode) for process in started] == [(b"", 0)] * 3
    with opened(installations[0]) as store, store.read() as session:
        assert registry.versions(session) == []
