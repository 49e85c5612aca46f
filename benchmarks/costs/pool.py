"""How the cost of a pool grows with its size, and how workers share it.

    python -m benchmarks.costs.pool size --text FILE... [--studio URL]
        adding 1,000,000, and what is asked of them then
    python -m benchmarks.costs.pool first --text FILE... [--studio URL]
        the time until the first tasks are queued
    python -m benchmarks.costs.pool workers --text FILE...
        one worker, two, and two of which one is killed

FILE has abstracts, in any format. The pool is synthetic: each document joins some of their sentences. `size` and
`first` need a Label Studio, which `make demo` starts unless --studio names one on this machine, with its token in
CURALOOP_LABEL_STUDIO_TOKEN. `workers` starts a PostgreSQL, and needs two idle cores.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import psutil

from backend.domain.projects import Connection
from backend.jobs.pool.pooling import PoolJobs
from backend.jobs.syncing import sync_and_rescore
from backend.loop.pool import scoring, shortlist
from backend.loop.pool.adding import Addition
from backend.loop.projects import configure, find
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions import lifecycle
from backend.reports.pool import pool_status
from backend.store import Store, projects
from backend.studio import api
from backend.studio.sync.pulling import look_up, pull
from backend.web import create_app
from benchmarks.costs.scale import seconds
from benchmarks.machine import MEASURED_COMMAND, hardware
from benchmarks.synthetic import abstracts, write_abstracts
from corpora import read
from model import Tagger
from tests.backend.requests import FakeProject
from tests.deployment.machines import opened, working
from tests.e2e.demo import make_demo
from tests.e2e.studio import Studio
from tests.processes import CURALOOP, Installation, eventually
from tests.services import running_postgres

ROUNDS, SUBMITTED, PROBES = 2, 10, 30


@contextmanager
def connected(studio: Studio, token: str, home: Path) -> Iterator[tuple[Installation, int]]:
    """An installation with an empty project, for which it keeps predictions. No server runs, so work is synced."""
    installation = Installation(home, label_studio_url=studio.url, label_studio_token=token)
    studio_id = studio.new_project(title="A synthetic pool")
    with opened(installation) as store, api.Studio(store.settings) as client:
        project = configure(store, look_up(store, client, studio_id), {"retrain_after": 0})
        with store.write() as session:
            projects.change(session, project.id, connection=Connection("Curaloop", installation.url))
    try:
        yield installation, studio_id
    finally:
        studio.call("DELETE", f"projects/{studio_id}/")


def add(installation: Installation, studio_id: int, file: Path) -> tuple[float, float, float]:
    """Processor seconds, seconds and peak megabytes."""
    command = [sys.executable, "-c", MEASURED_COMMAND, "pool", "add", file, "--project", str(studio_id)]
    began = time.monotonic()
    output = subprocess.check_output(command, env=installation.environment, stderr=subprocess.DEVNULL)
    processor, peak = map(float, output.splitlines()[-1].split())
    return processor, time.monotonic() - began, peak


def timings(
    store: Store, studio: Studio, studio_id: int, texts: Sequence[str]
) -> Iterator[tuple[str, float]]:
    """Each promoted model is a copy of the starter. Its new version is enough to outdate every score."""
    suggester = SuggestionService(store)
    jobs, web = PoolJobs(suggester), create_app(store, suggester=suggester).test_client()

    def fill() -> None:
        while jobs.score_next():
            pass
        jobs.top_up(lambda: client)

    def refresh() -> None:
        sync_and_rescore(suggester, client, find(store, studio_id))
        fill()

    with api.Studio(store.settings) as client:
        for task in studio.add_tasks(studio_id, [text for text in texts if "coronary" in text][:25]):
            studio.submit(task, [])
        refresh()
        for _ in range(ROUNDS):
            for task in [task for task in studio.tasks(studio_id) if not task["annotations"]][:SUBMITTED]:
                studio.submit(task["id"], [])
            pull(store, client, find(store, studio_id))
            project = find(store, studio_id)
            yield "Drawing the shortlist anew", seconds(shortlist.redraw, store, project)
            version = lifecycle.register(store, Tagger.starter(), project=project, parent=None)
            lifecycle.promote(store, project, version)
            yield "A fresh queue after a promotion", seconds(refresh)
            assert pool_status(store, project).tasks.queued == project.settings.queue
    fake = FakeProject(web, store, id=studio_id, created=datetime.fromtimestamp(project.key.created, UTC))
    for task, text in enumerate(texts[:PROBES], 10**9):
        fake.data[task] = {"text": text}
        yield "`/predict`", seconds(fake.predict, task)
        yield "A webhook", seconds(fake.submit, task, fake.predict(task)["result"][:10])
        yield "The overview", seconds(web.get, f"/projects/{studio_id}")
        yield "The pool's page", seconds(web.get, f"/projects/{studio_id}/pool")


def size(texts: Sequence[str], folder: Path, most: int, studio: Studio, token: str) -> None:
    # Scoring ahead runs only when nothing else is to do, and would be timed with the rest.
    scoring.MOST_SCORED_AHEAD = 0
    times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    print("| Documents | Processor seconds | Seconds | Peak MB | Database MB |\n|---|---|---|---|---|")
    for count in (most // 100, most // 10, most):
        with connected(studio, token, folder / str(count)) as (installation, studio_id):
            file = write_abstracts(texts, count, folder / "pool.jsonl")
            processor, wall, peak = add(installation, studio_id, file)
            disk = sum(path.stat().st_size for path in installation.home.glob("curaloop.db*")) / 2**20
            print(f"| {count:,} | {processor:.1f} | {wall:.0f} | {peak:.0f} | {disk:.0f} |", flush=True)
            with opened(installation) as store:
                assert pool_status(store, find(store, studio_id)).documents == count
                for name, taken in timings(store, studio, studio_id, texts) if count != most // 10 else ():
                    times[name][count].append(taken)
    print(f"\n| Median processor seconds | {most // 100:,} | {most:,} | Ratio |\n|---|---|---|---|")
    for name, by_count in times.items():
        small, large = map(statistics.median, by_count.values())
        print(f"| {name} | {small:.3f} | {large:.3f} | {large / small:.2f} |")


def first(texts: Sequence[str], folder: Path, most: int, studio: Studio, token: str) -> None:
    """`pool add` and the worker start in the same instant, and both are stopped once there are tasks."""
    file = write_abstracts(texts, most, folder / "pool.jsonl")
    with (
        connected(studio, token, folder / "home") as (installation, studio_id),
        opened(installation) as store,
    ):
        command, began = [CURALOOP, "pool", "add", file, "--project", str(studio_id)], time.monotonic()
        with subprocess.Popen(command, env=installation.environment, stderr=subprocess.DEVNULL) as adding:
            try:
                with working(installation) as worker:
                    queued = eventually(lambda: len(studio.tasks(studio_id)), seconds=600)
                    wall, processor = (
                        time.monotonic() - began,
                        sum(psutil.Process(worker.pid).cpu_times()[:2]),
                    )
                    status = pool_status(store, find(store, studio_id))
            finally:
                adding.kill()
    print(f"{queued} tasks after {wall:.0f} s, in which the worker took {processor:.0f} s of processor time.")
    print(f"By then {status.documents:,} of {most:,} were stored and {status.scored:,} scored.")


def scoring_time(
    texts: Sequence[str], folder: Path, count: int, url: str, workers: int, *, kill: bool
) -> float:
    """From the first scores to the last, so that no process's start is counted."""
    machines = [Installation(folder / f"worker-{n}", database_url=url) for n in range(workers)]
    with opened(machines[0]) as store, ExitStack() as stack:
        fake = FakeProject(create_app(store).test_client(), store)
        fake.setup()
        assert Addition(store, fake.stored).add(abstracts(texts, count)).added == count

        def scored(least: int) -> float:
            deadline = time.monotonic() + 1800
            while (found := pool_status(store, fake.stored).scored) < least:
                assert time.monotonic() < deadline, f"Only {found:,} of {count:,} were scored."
                time.sleep(0.25)
            return time.monotonic()

        running = [stack.enter_context(working(machine)) for machine in machines]
        began = scored(1)
        if kill:
            scored(count // 3)
            running[0].kill()
            running[0].wait()
            stack.enter_context(working(machines[0]))
        return scored(count) - began


def workers(texts: Sequence[str], folder: Path, count: int) -> None:
    with running_postgres() as postgres:
        one, two, killed = (
            scoring_time(texts, folder, count, postgres.new_database(), number, kill=kill)
            for number, kill in ((1, False), (2, False), (2, True))
        )
    print(
        f"One worker scored all {count:,} in {one:.0f} s, and two in {two:.0f} s: {one / two:.2f} times as fast."
    )
    print(f"With one of two killed and started again, all were scored in {killed:.0f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["size", "first", "workers"])
    parser.add_argument("--text", type=Path, nargs="+", required=True)
    parser.add_argument("--documents", type=int, help="1,000,000 by default, and 20,000 for workers")
    parser.add_argument("--studio", metavar="URL")
    options = parser.parse_args()
    texts = [document.text for document in read(options.text)]
    print(hardware())
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, url, token = Path(name), options.studio, os.environ.get("CURALOOP_LABEL_STUDIO_TOKEN", "")
        if options.part == "workers":
            workers(texts, folder, options.documents or 20_000)
        else:
            if url is None:
                demo = stack.enter_context(make_demo(folder / "demo"))
                url, token = demo.url, demo.token
            part = size if options.part == "size" else first
            part(texts, folder, options.documents or 1_000_000, Studio(url, token), token)
    print(f"The load was {os.getloadavg()[1]:.1f} over the last five minutes.")


if __name__ == "__main__":
    main()
