"""The server's resident memory as one model after another is promoted, and what an idle worker costs.

    python -m benchmarks.costs.memory [--promotions 30] [--requests 40]

Each version is the starter with a vocabulary of its own added, so nothing is trained. After each promotion, eight
simulated curators ask for suggestions and submit. The idle worker talks to no Label Studio, as no sync falls due.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import psutil

from backend.domain.clock import now
from backend.domain.projects import ProjectKey
from backend.domain.schema import Label
from backend.loop import projects
from backend.loop.versions import lifecycle
from backend.store import projects as rows
from benchmarks.machine import hardware
from corpora.vocabularies.dictionary import Concept
from model import Tagger
from model.vocabularies import Vocabulary
from tests.deployment.curators import Curators
from tests.deployment.machines import opened, working
from tests.processes import Installation, free_port

CURATORS = 8
IDLE_SECONDS = 60


def version_of(starter: Tagger, number: int) -> Tagger:
    own = Vocabulary.build(Concept(f"syndrome {number} {n}", f"OWN:{n}") for n in range(2000))
    known = starter.linker.labels["Disease"]
    labels = {**starter.linker.labels, "Disease": replace(known, vocabularies=(*known.vocabularies, own))}
    linker = replace(starter.linker, labels=labels)
    return Tagger(starter.recipe, starter.card, starter.branches, linker, starter.relations)


def memory_by_promotion(home: Path, promotions: int, requests: int) -> list[float]:
    curaloop, starter, megabytes = Installation(home), Tagger.starter(), []
    with (
        opened(curaloop) as store,
        curaloop.serving("--no-worker") as server,
        Curators(curaloop.url, sentences=6) as team,
        ThreadPoolExecutor(CURATORS) as curators,
    ):
        team.setup()
        project = projects.find(store, 1)
        for number in range(promotions):
            version = lifecycle.register(store, version_of(starter, number), project=project, parent=None)
            lifecycle.promote(store, project, version)
            list(curators.map(lambda _: team.curate(lambda: None), range(requests)))
            assert version in team.versions, "The promoted model did not serve."
            megabytes.append(psutil.Process(server.pid).memory_info().rss / 2**20)
        assert set(team.statuses) == {200}, team.statuses
    return megabytes


def idle_seconds(home: Path, count: int) -> float:
    """A worker's CPU-seconds in a minute, with this many projects."""
    nowhere = f"http://127.0.0.1:{free_port()}"
    curaloop = Installation(home, label_studio_url=nowhere, label_studio_token="0" * 40)
    with opened(curaloop) as store, working(curaloop) as worker:
        for studio_id in range(count):
            seen = projects.ObservedProject(ProjectKey(studio_id + 1, 0), "", [Label("Disease")])
            project = projects.observe(store, seen)
            with store.write() as session:
                rows.change(session, project.id, sync_due_at=now() + timedelta(hours=1))
        time.sleep(5)
        before = sum(psutil.Process(worker.pid).cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        return (sum(psutil.Process(worker.pid).cpu_times()[:2]) - before) * 60 / IDLE_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--promotions", type=int, default=30)
    parser.add_argument("--requests", type=int, default=40, help="Tasks after each promotion.")
    parser.add_argument("--only", choices=["memory", "idle"])
    options = parser.parse_args()
    print(f"{hardware()}\n")
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "idle":
            sizes = memory_by_promotion(Path(folder, "server"), options.promotions, options.requests)
            print("MB after each promotion:", *(f"{size:.0f}" for size in sizes))
            print(f"After {len(sizes)} promotions it is {sizes[-1] / sizes[2]:.2f} times that after 3.")
        for count in () if options.only == "memory" else (1, 30):
            seconds = idle_seconds(Path(folder, f"worker-{count}"), count)
            print(f"An idle worker with {count} projects: {seconds:.2f} CPU-seconds a minute.")
