"""Twenty simulated curators on loopback for five minutes, across retrainings and promotions.

    python -m benchmarks.costs.load sqlite        one `curaloop serve`
    python -m benchmarks.costs.load postgresql    two servers and two workers, on a PostgreSQL that it starts

The curators send what Label Studio would, so the times are Curaloop's alone. The exit status is 1 if a
correction is lost, a request fails, no new model was served, or Label Studio would have given up on a request.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from backend.loop.projects import find
from backend.store.training import runs
from benchmarks.machine import hardware
from tests.deployment.curators import Curators, repeating
from tests.deployment.machines import cluster, opened
from tests.processes import Installation
from tests.services import running_postgres

PATIENCE = {"/health": 1, "/webhook": 1, "/setup": 3, "/predict": 100}  # Label Studio's, in seconds
SENTENCES = 10


@contextmanager
def installed(database: str, folder: Path) -> Iterator[list[Installation]]:
    if database == "sqlite":
        alone = Installation(folder / "home")
        with alone.serving():
            yield [alone]
        return
    with (
        running_postgres() as postgres,
        cluster(folder, database_url=postgres.new_database(), model_store=str(folder / "models")) as servers,
    ):
        yield servers


def measure(servers: list[Installation], *, curators: int, seconds: float, think: float) -> dict[str, Any]:
    chance, loads = random.Random(0), []
    team = Curators(*(server.url for server in servers), sentences=SENTENCES)

    def curate(_: threading.Event) -> None:
        # The last task takes its time too; cut short, all twenty would be submitted in one instant.
        team.curate(lambda: time.sleep(chance.uniform(0, 2 * think)))

    # They all open their first task in the same instant.
    with team, repeating(curate, threads=curators):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            time.sleep(1)
            loads.append(os.getloadavg()[0])
    with opened(servers[0]) as store, store.read() as session:
        outcomes = Counter(run.outcome or "running" for run in runs.history(session, find(store, 1).id))
    return {
        "corrections": len(team.acknowledged),
        "lost": len(team.lost(servers[0].exported(1))),
        "answers": dict(team.statuses),
        "trainings": dict(outcomes),
        "versions_served": len(team.versions - {""}),
        "seconds": {
            path: {
                "median": round(float(np.median(times)), 3),
                "p99": round(float(np.percentile(times, 99)), 3),
                "slowest": round(max(times), 3),
                "too_slow": sum(time >= PATIENCE[path] for time in times),
            }
            for path, times in team.seconds.items()
        },
        "machine": f"{hardware()}, mean load {np.mean(loads):.1f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("database", choices=["sqlite", "postgresql"])
    parser.add_argument("--curators", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument(
        "--think", type=float, default=10, help="mean seconds that a curator spends on a task"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, installed(options.database, Path(folder)) as servers:
        found = measure(servers, curators=options.curators, seconds=options.seconds, think=options.think)
    print(json.dumps(vars(options) | {"results": found}, indent=2))
    late = any(times["too_slow"] for times in found["seconds"].values())
    sys.exit(bool(found["lost"] or late or set(found["answers"]) != {200} or found["versions_served"] < 2))


if __name__ == "__main__":
    main()
