"""The server's answers beside a real Label Studio's, which `make demo` starts.

    python -m benchmarks.costs.serving --model DIR --text FILE... [--retrieve]

FILE has at least 5,000 different abstracts, in any format. `benchmarks.costs.speed` runs the idle part too.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import httpx
import numpy as np

from backend.domain.projects import Project
from backend.loop import projects
from backend.loop.versions import lifecycle
from backend.store import Store
from backend.store.training import runs
from benchmarks.machine import hardware
from corpora import read
from model import Tagger
from tests.backend.requests import CONFIG
from tests.deployment.curators import Curators
from tests.deployment.machines import opened
from tests.e2e.demo import make_demo
from tests.e2e.studio import Studio
from tests.processes import Installation, eventually

TASKS = 100
POOL = 5_000
CORRECTED = 300
TIMEOUT = 100  # Label Studio's for /predict, in seconds


def timed(action: Callable[[], object]) -> tuple[float, object]:
    began = time.perf_counter()
    result = action()
    return time.perf_counter() - began, result


def take_turns(studio: Studio, team: Curators, texts: Sequence[str]) -> tuple[float, ...]:
    """The 95th percentiles of serving each text from a project with no backend, of `/predict` and of its webhook."""
    project, rows = studio.new_project(texts), []
    for _ in texts:
        seconds, task = timed(lambda: studio.next_task(project))
        own = team.project.add(task["data"]["text"])
        team.submit(own, team.predict(own)["result"])
        rows.append((seconds, team.seconds["/predict"][-1], team.seconds["/webhook"][-1]))
        studio.submit(task["id"], [])
    return tuple(np.percentile(rows, 95, axis=0).tolist())


def training(store: Store) -> int | None:
    with store.read() as session:
        history = runs.history(session, projects.find(store, 1).id)
    return next((run.id for run in history if run.outcome is None), None)


@contextmanager
def served(model: Path) -> Iterator[tuple[Studio, Installation, Store]]:
    with tempfile.TemporaryDirectory() as folder, make_demo(Path(folder, "demo")) as demo:
        studio, curaloop = Studio(demo.url, demo.token), Installation(Path(folder, "home"))
        with studio.http, opened(curaloop) as store, curaloop.serving():
            base = lifecycle.register(store, Tagger.load(model), project=None, parent=None)
            lifecycle.promote(store, None, base)
            yield studio, curaloop, store


def correct_some(team: Curators, store: Store, texts: Iterator[str]) -> Project:
    team.project.config = CONFIG
    team.setup()
    project = projects.configure(store, projects.find(store, 1), {"retrain_after": 0})
    for text in islice(texts, CORRECTED):
        task = team.project.add(text)
        team.submit(task, team.predict(task)["result"])
    return project


def idle_latency(model: Path, texts: Sequence[str]) -> tuple[float, ...]:
    with served(model) as (studio, curaloop, store), Curators(curaloop.url) as team:
        correct_some(team, store, iter(texts))
        return take_turns(studio, team, texts[CORRECTED : CORRECTED + TASKS])[:2]


def compare_latency(studio: Studio, curaloop: Installation, store: Store, texts: Iterator[str]) -> None:
    print("| When | Label Studio, ms | `/predict`, ms | Webhook, ms |\n|---|---|---|---|")
    with Curators(curaloop.url) as team:
        project = correct_some(team, store, texts)
        quiet = take_turns(studio, team, list(islice(texts, TASKS)))
        projects.request_training(store, project)
        run = eventually(lambda: training(store))
        busy = take_turns(studio, team, list(islice(texts, TASKS)))
        assert training(store) == run, "The training ended before the measurement did."
        eventually(lambda: not training(store), seconds=900)
    for title, own in (("Idle", quiet), ("During a retraining", busy)):
        print(f"| {title} | {' | '.join(f'{1000 * seconds:.0f}' for seconds in own)} |")
    print(f"| Ratio | {' | '.join(f'{b / q:.2f}' for q, b in zip(quiet, busy, strict=True))} |", flush=True)


def retrieve_predictions(studio: Studio, curaloop: Installation, texts: Sequence[str]) -> None:
    def spent() -> float:
        metrics = httpx.get(f"{curaloop.url}/metrics").text
        return float(re.search(r'curaloop_request_seconds_sum\{route="/predict"\} (\S+)', metrics)[1])

    studio.http.timeout = None  # Label Studio is slow to store what it gets.
    project = studio.new_project(texts)
    studio.call("POST", "ml/", {"project": project, "url": curaloop.url, "title": "Curaloop"})
    before, everything = spent(), {"selectedItems": {"all": True, "excluded": []}}
    studio.call("POST", "dm/actions", everything, id="retrieve_tasks_predictions", project=project)
    share = (spent() - before) / TIMEOUT
    stored = studio.call("GET", f"projects/{project}/")["total_predictions_number"]
    print(f"\nRetrieve Predictions on {len(texts):,} tasks: {share:.0%} of the timeout; {stored:,} stored.")


def compare_serving(model: Path, files: Sequence[Path], *, retrieve: bool) -> None:
    texts = list(dict.fromkeys(document.text for document in read(files)))
    if len(texts) < POOL:
        raise SystemExit(f"--text has {len(texts):,} different abstracts, and {POOL:,} are needed.")
    with served(model) as (studio, curaloop, store):
        compare_latency(studio, curaloop, store, iter(texts))
        if retrieve:
            retrieve_predictions(studio, curaloop, texts[-POOL:])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--text", type=Path, nargs="+", required=True)
    parser.add_argument(
        "--retrieve", action="store_true", help="also time Retrieve Predictions on 5,000 tasks"
    )
    options = parser.parse_args()
    print(f"{hardware()}\n")
    compare_serving(options.model, options.text, retrieve=options.retrieve)
