"""What tagging a pool costs, and how the Facts page and `facts` bear a million facts.

    python -m benchmarks.costs.pool_tagging cpu --text FILE... [--documents N...] [--sentences N]
        a worker's processor time and memory, against `predict --relation all` on the same texts
    python -m benchmarks.costs.pool_tagging workers --text FILE... [--documents N]
        one worker on PostgreSQL, two, and two of which one is killed; it needs two idle cores
    python -m benchmarks.costs.pool_tagging page [--facts N] [--keep DIR]
        the page's processor time at 10,000 facts and at 1,000,000, and the memory of `facts`

FILE has abstracts, in any format. The pool is synthetic: each document joins five to twelve of their sentences, or
as many as --sentences says. The project has the template `biored`. The facts of `page` are invented, five to a
document, and their concepts follow Zipf's law among 50,000.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import accumulate
from pathlib import Path

import psutil

from backend.domain.batches import batches
from backend.domain.gold.fact_index import FactFilter, HeldFact, short_key
from backend.domain.projects import Project
from backend.loop.fact_index import reading, standing
from backend.loop.pool import tagging
from backend.loop.pool.adding import SHARD, Addition
from backend.store import Store
from backend.store.pool import documents, pools
from backend.studio.setup.templates import template
from backend.web import create_app
from benchmarks.costs.scale import seconds
from benchmarks.machine import MEASURED_COMMAND, hardware, peak_megabytes
from benchmarks.synthetic import abstracts, write_abstracts
from corpora import Document, read
from corpora.facts import Fact
from corpora.relations import BIORED_RELATION_TYPES
from tests.backend.requests import FakeProject
from tests.deployment.machines import opened, working
from tests.processes import Installation
from tests.services import running_postgres

SMALL, CONCEPTS, FACTS_IN_A_DOCUMENT, ROUNDS = 10_000, 50_000, 5, 7
# Roughly as in BioRED.
_TYPE_SHARES = (52, 27, 18, 1.4, 0.8, 0.6, 0.15, 0.05)
_VIEWS = {
    "All facts": "",
    "The tenth page": "?page=10",
    "The commonest concept": "?concept=X:0",
    "The hundredth concept": "?concept=X:99",
    "A word of many concepts": "?concept=stem7",
    "A word and a concept": "?concept=stem7&other=X:0",
    "A common type": "?kind=Negative_Correlation",
    "A rare type": "?kind=Bind",
    "Predicted, from 0.85": "?source=predicted&score=0.85",
    "From 0.99": "?score=0.99",
    "Every filter": "?concept=X:0&kind=Association&source=predicted&score=0.8",
    "The commonest pair's evidence": f"/pairs/{short_key('X:0', 'Association', 'Y:0')}",
}


def new_project(store: Store) -> Project:
    fake = FakeProject(create_app(store).test_client(), store, config=template("biored"))
    fake.setup()
    return fake.stored


def measured(installation: Installation, *arguments: object) -> tuple[float, float]:
    """A command's processor seconds and peak megabytes."""
    command = [sys.executable, "-c", MEASURED_COMMAND, *map(str, arguments)]
    output = subprocess.check_output(command, env=installation.environment, stderr=subprocess.DEVNULL)
    processor, peak = map(float, output.splitlines()[-1].split())
    return processor, peak


def tagged(store: Store, project: Project, least: int) -> float:
    """Wait for so many documents, and give the time."""
    deadline = time.monotonic() + 7200
    while (status := tagging.status(store, project)) and status.tagged < least:
        assert time.monotonic() < deadline, f"Only {status.tagged:,} of {least:,} were tagged."
        time.sleep(0.2)
    return time.monotonic()


def cpu(texts: Sequence[str], folder: Path, counts: Sequence[int], sentences: int | None) -> None:
    """The worker's time includes its start, its other duties, and scoring the pool for the queue."""
    print(
        "| Documents | Facts | `predict`, s | Worker, s | Ratio | `predict`, MB | Worker, MB |\n"
        + "|---" * 7
        + "|"
    )
    for count in counts:
        installation = Installation(folder / str(count))
        file = write_abstracts(texts, count, folder / "pool.jsonl", sentences)
        with opened(installation) as store:
            project = new_project(store)
            added = Addition(store, project).add(read(file)).added
            tagging.request(store, project)
            options = "--relation", "all", "--processes", 1, "-o", folder / f"{count}.jsonl"
            plain, plain_peak = measured(installation, "predict", file, *options)
            with working(installation) as worker:
                tagged(store, project, added)
                own, peak = sum(psutil.Process(worker.pid).cpu_times()[:2]), peak_megabytes(worker.pid)
            [facts] = reading.count_bands(store, project, (0, 1))
        print(
            f"| {added:,} | {facts:,} | {plain:.1f} | {own:.1f} | {own / plain:.2f} | {plain_peak:.0f} | {peak:.0f} |",
            flush=True,
        )


def tagging_time(
    texts: Sequence[str], folder: Path, count: int, url: str, workers: int, *, kill: bool
) -> tuple[float, list[Fact]]:
    """By the clock, from the request. The workers have scored the pool by then, so their models are loaded."""
    machines = [Installation(folder / f"worker-{n}", database_url=url) for n in range(workers)]
    with opened(machines[0]) as store, ExitStack() as stack:
        project = new_project(store)
        assert Addition(store, project).add(abstracts(texts, count)).added == count
        # Scoring has a benchmark of its own, so all but the shortlist is passed over.
        with store.write() as session:
            for shard in documents.shards(session, project.id):
                documents.mark_scored(session, project.id, shard)
        running = [stack.enter_context(working(machine)) for machine in machines]
        while _scored(store, project) < min(count, 500):
            time.sleep(0.2)
        tagging.request(store, project)
        began = time.monotonic()
        if kill:
            tagged(store, project, count // 3)
            running[0].kill()
            running[0].wait()
        return tagged(store, project, count) - began, list(reading.facts(store, project, FactFilter()))


def _scored(store: Store, project: Project) -> int:
    with store.read() as session:
        return pools.get(session, project.id).scored


def workers(texts: Sequence[str], folder: Path, count: int) -> None:
    with running_postgres() as postgres:
        (one, facts), (two, shared), (_, after_kill) = (
            tagging_time(texts, folder, count, postgres.new_database(), number, kill=kill)
            for number, kill in ((1, False), (2, False), (2, True))
        )
    print(
        f"One worker tagged {count:,} in {one:.1f} s, and two in {two:.1f} s: {one / two:.2f} times as fast."
    )
    assert facts and facts == shared == after_kill, "The facts differ."
    print(f"One, two, and two of which one was killed all gave the same {len(facts):,} facts.")


def invented_facts(count: int) -> Iterator[tuple[int, list[HeldFact]]]:
    chance, weights = random.Random(0), list(accumulate(1 / n for n in range(1, CONCEPTS // 2 + 1)))
    words = "the level in these patients was found to be higher after treatment with it and " * 2
    for number in range(count // FACTS_IN_A_DOCUMENT):
        found: dict[object, HeldFact] = {}
        while len(found) < FACTS_IN_A_DOCUMENT:
            one, other = chance.choices(range(len(weights)), cum_weights=weights, k=2)
            first, second = f"stem{one % 10}ol {one}", f"stem{other % 10}osis {other}"
            [type] = chance.choices(BIORED_RELATION_TYPES, _TYPE_SHARES)
            evidence = f"{first} {words}{second}."
            marks = (0, len(first)), (len(evidence) - len(second) - 1, len(evidence) - 1)
            ends = "Chemical", f"X:{one}", first, type, "Disease", f"Y:{other}", second
            score = round(chance.uniform(0.4, 1), 3)
            fact = Fact(str(number), *ends, "predicted", score, evidence, marks=marks)
            found[fact.pair] = HeldFact(short_key(number), 0, fact)
        yield number, list(found.values())


def fill(store: Store, count: int) -> None:
    project, pooled = new_project(store), range(count // FACTS_IN_A_DOCUMENT)
    if (status := tagging.status(store, project)) and status.is_complete:
        return
    Addition(store, project).add(Document(f"Paper {n}.", id=str(n)) for n in pooled)
    tagging.request(store, project)
    for found in map(dict, batches(invented_facts(count), 20 * SHARD)):
        with store.write() as session:
            papers = {own[0].paper for own in found.values()}
            standing.put(session, project.id, found, papers, predicted=True)
            for start in range(min(found), max(found), SHARD):
                documents.mark_tagged(session, project.id, range(start, start + SHARD), 1)


def page(folder: Path, most: int) -> None:
    """A view that lists fewer rows at the smaller size is quicker there for that reason alone."""
    with ExitStack() as stack:
        clients = []
        for count in (SMALL, most):
            installation = Installation(folder / str(count))
            fill(store := stack.enter_context(opened(installation)), count)
            clients.append(create_app(store).test_client())
        print(f"| View | Rows | Median ms at {SMALL:,} | At {most:,} | Ratio |\n|---|---|---|---|---|")
        for name, view in _VIEWS.items():
            address = f"/projects/1/facts{view}"
            rows = [client.get(address).text.count('<tr id="row-') for client in clients]
            assert all(rows), name
            rounds = [[1000 * seconds(client.get, address) for client in clients] for _ in range(ROUNDS)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            print(
                f"| {name} | {rows[0]}, {rows[1]} | {small:.0f} | {large:.0f} | {large / small:.2f} |",
                flush=True,
            )
    print(f"\nThe database has {(installation.home / 'curaloop.db').stat().st_size / 2**20:,.0f} MB.")
    for options in ((), ("--by-pair",)):
        output = folder / f"facts{len(options)}.csv"
        processor, peak = measured(
            installation, "facts", "--project", 1, "--pool", "--no-sync", *options, "-o", output
        )
        with output.open("rb") as file:
            rows = sum(1 for _ in file) - 1
        print(
            f"`{' '.join(('facts --pool', *options))}` wrote {rows:,} rows in {processor:.0f} s and {peak:.0f} MB."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["cpu", "workers", "page"])
    parser.add_argument("--text", type=Path, nargs="+", default=[])
    parser.add_argument("--documents", type=int, nargs="+", help="10,000 and 100,000, or 4,000 for workers")
    parser.add_argument("--sentences", type=int)
    parser.add_argument("--facts", type=int, default=1_000_000)
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the facts of `page` here for the next run"
    )
    options = parser.parse_args()
    if options.part != "page" and not options.text:
        parser.error(f"{options.part} needs --text")
    texts = [document.text for path in options.text for document in read(path)]
    print(hardware())
    with tempfile.TemporaryDirectory() as name:
        if options.part == "cpu":
            cpu(texts, Path(name), options.documents or (10_000, 100_000), options.sentences)
        elif options.part == "workers":
            workers(texts, Path(name), (options.documents or [4000])[0])
        else:
            page(options.keep or Path(name), options.facts)
    print(f"The load was {os.getloadavg()[1]:.1f} over the last five minutes.")


if __name__ == "__main__":
    main()
