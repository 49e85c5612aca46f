"""How the cost of a project grows with its tasks in Label Studio, and with its annotations.

    python -m benchmarks.costs.large_project --text FILE [--only connect|promotions|sync|overview] [--studio URL]

FILE has abstracts, in any format. The tasks are synthetic: each joins a few of its sentences. `connect` and
`promotions` need a Label Studio, which `make demo` starts unless --studio names one on this machine, with its token in
CURALOOP_LABEL_STUDIO_TOKEN. Times are processor time, Label Studio's included.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count, islice
from pathlib import Path

import psutil

from backend.domain.batches import batches
from backend.domain.projects import Connection
from backend.jobs.attaching import catch_up
from backend.jobs.syncing import sync_and_rescore
from backend.loop.projects import reload
from backend.loop.suggesters import serving
from backend.loop.versions import lifecycle
from backend.settings import Settings
from backend.store import Store, projects
from backend.store.store import DATABASE_FILE
from backend.studio import api
from backend.studio.sync.pulling import look_up, pull_export
from backend.web import create_app
from benchmarks.machine import hardware
from benchmarks.synthetic import multiply
from corpora import Document, read
from model import Tagger
from tests.backend.requests import FakeProject, region
from tests.e2e.demo import make_demo
from tests.e2e.studio import Studio

CONNECTED = (5_000, 50_000)
PROMOTED, PROMOTIONS = 5_000, 10
SYNCED, COPIES = 1_000, 100


def synthetic(sentences: Sequence[str], each: int) -> Iterator[str]:
    chance = random.Random(0)
    return (f"Case {number}. {'. '.join(chance.sample(sentences, each))}." for number in count(1))


def studio_seconds(studio: Studio) -> float:
    port = studio.http.base_url.port
    pid = next(c.pid for c in psutil.net_connections() if c.status == "LISTEN" and c.laddr.port == port)
    return sum(psutil.Process(pid).cpu_times()[:2])


@contextmanager
def connected(studio: Studio, settings: Settings, texts: Sequence[str]):
    """A project with these tasks, as `connect` leaves it just before it reads and scores them."""
    studio_id = studio.new_project(title="A synthetic project")
    for some in batches(texts, 5_000):
        studio.add_tasks(studio_id, some)
    with (
        tempfile.TemporaryDirectory() as home,
        Store(settings.model_copy(update={"home": Path(home)})) as store,
        api.Studio(settings) as client,
    ):
        project = look_up(store, client, studio_id)
        with store.write() as session:
            projects.change(session, project.id, connection=Connection("Curaloop", "http://127.0.0.1:9090"))
        yield store, client, reload(store, project.id)
    studio.call("DELETE", f"projects/{studio_id}/")


def connect(sentences: Sequence[str], studio: Studio, settings: Settings) -> None:
    start, tagging = serving._start, [0.0]

    def timed_start(*arguments):
        began = time.process_time()
        started = start(*arguments)
        tagging[0] += time.process_time() - began
        return started

    serving._start, totals = timed_start, []
    print("| Tasks | Curaloop beyond tagging, s | Label Studio, s |\n|---|---|---|")
    for size in CONNECTED:
        with connected(studio, settings, list(islice(synthetic(sentences, 1), size))) as (
            store,
            client,
            project,
        ):
            before = time.process_time() - tagging[0], studio_seconds(studio)
            catch_up(store, client, project, train=False)
            ours, theirs = time.process_time() - tagging[0] - before[0], studio_seconds(studio) - before[1]
            assert studio.call("GET", f"projects/{project.studio_id}/")["total_predictions_number"] == size
        totals.append(ours + theirs)
        print(f"| {size:,} | {ours:.0f} | {theirs:.0f} |", flush=True)
    serving._start = start
    print(f"Ten times the tasks take {totals[1] / totals[0]:.1f} times as long.")


def promotions(sentences: Sequence[str], studio: Studio, settings: Settings) -> None:
    """Each promoted model is a copy of the starter. Its new version is enough to outdate every prediction."""
    sizes, tagger = [], Tagger.starter()
    with connected(studio, settings, list(islice(synthetic(sentences, 3), PROMOTED))) as (
        store,
        client,
        project,
    ):
        suggester = serving.SuggestionService(store)
        catch_up(store, client, project, train=False)
        for _ in range(PROMOTIONS):
            lifecycle.promote(store, project, lifecycle.register(store, tagger, project=project, parent=None))
            sync_and_rescore(suggester, client, reload(store, project.id))
            store.forget_deleted()
            sizes.append((store.settings.home / DATABASE_FILE).stat().st_size)
    print(
        f"The database of {PROMOTED:,} tasks after ten promotions: ×{sizes[-1] / sizes[0]:.2f} its size after one."
    )


@contextmanager
def synced(sentences: Sequence[str]):
    """A project that has read an export in which a simulated curator marked what the starter finds."""
    with tempfile.TemporaryDirectory() as home, Store(Settings(home=Path(home))) as store:
        fake, tasks = FakeProject(create_app(store).test_client(), store), []
        fake.setup()
        for found in Tagger.starter().predict(map(Document, islice(synthetic(sentences, 8), SYNCED))):
            text, spans = found.document.text, found.document.spans
            marks = {text[span.start : span.end]: span.label for span in spans}
            event = fake.submission(fake.add(text), [region(text, *mark) for mark in marks.items()])
            tasks.append(event["task"] | {"annotations": [event["annotation"]]})
        (export := Path(home, "export.json")).write_text(json.dumps(tasks))
        began = time.process_time()
        assert pull_export(store, fake.stored, export).stored == SYNCED
        yield fake, time.process_time() - began


def sync(sentences: Sequence[str]) -> None:
    with synced(sentences) as (_, seconds):
        print(f"`sync --from` stores {SYNCED:,} annotated tasks in {seconds:.1f} s.")


def overview(sentences: Sequence[str]) -> None:
    def seconds_to_open(*, current: bool) -> float:
        began = time.process_time()
        while (page := fake.client.get("/projects/1")).status_code != 200 or (
            current and "being counted" in page.text
        ):
            time.sleep(1)
        return time.process_time() - began

    with synced(sentences) as (fake, _):
        multiply(fake.store.settings.home / DATABASE_FILE, COPIES)
        first, again = seconds_to_open(current=False), seconds_to_open(current=False)
        fake.annotate("A patient with asthma.", ("asthma", "Disease"))
        changed = seconds_to_open(current=True)
    print(
        f"The overview of {SYNCED * COPIES:,} annotations: {first:.1f} s at first, {again:.1f} s again, ",
        end="",
    )
    print(f"and {changed:.1f} s after a submission.")


def main() -> None:
    with_studio, alone = {"connect": connect, "promotions": promotions}, {"sync": sync, "overview": overview}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--text", type=Path, required=True)
    parser.add_argument("--only", choices=[*with_studio, *alone])
    parser.add_argument("--studio")
    options = parser.parse_args()
    sentences = [one for document in read(options.text) for one in document.text.split(". ") if len(one) > 40]
    chosen = [options.only] if options.only else [*alone, *with_studio]
    print(hardware())
    for name in (name for name in chosen if name in alone):
        alone[name](sentences)
    with ExitStack() as stack:
        url, token = options.studio, os.environ.get("CURALOOP_LABEL_STUDIO_TOKEN")
        for name in (name for name in chosen if name in with_studio):
            if url is None:
                demo = stack.enter_context(
                    make_demo(Path(stack.enter_context(tempfile.TemporaryDirectory())))
                )
                url, token = demo.url, demo.token
            studio = Studio(url, token)
            studio.http.timeout = None
            settings = Settings(label_studio_url=url, label_studio_token=token, label_studio_timeout=3600)
            with_studio[name](sentences, studio, settings)


if __name__ == "__main__":
    main()
