"""Whether a pool's queue finds 500 real abstracts on one topic among 100,000, once 25 of them are done.

    python -m benchmarks.costs.pool_topics --text FILE... --topic FILE|PATTERN... [--seeds N]

FILE has abstracts, in any format. A topic is the first 500 abstracts of a file, or of those in --text that match a
regular expression. The rest of the pool is synthetic, from the sentences of the other abstracts. A second pool has
those abstracts themselves in place of as many synthetic ones, so that being real is no sign of the topic.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from backend.loop.pool import queueing, scoring, shortlist
from backend.loop.suggesters.serving import SuggestionService
from backend.settings import Settings
from backend.store import Store
from backend.web import create_app
from benchmarks.machine import hardware
from benchmarks.synthetic import abstracts
from corpora import Document, read
from tests.backend.pools import Pooled
from tests.backend.requests import FakeProject

POOL, TOPIC, DONE = 100_000, 500, 25


@contextmanager
def opened(home: Path, copy_of: Path | None = None) -> Iterator[Pooled]:
    if copy_of:
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(copy_of, home)
    with Store(Settings(home=home, database_url=None)) as store:
        suggester = SuggestionService(store)
        yield Pooled(FakeProject(create_app(store, suggester=suggester).test_client(), store), suggester)


def shares(pool: Pooled, topic: Sequence[Document], seed: int) -> tuple[float, int, float]:
    """The topic's share of the first queue, how many were scored for it, and its share once scoring is over."""
    pool.add(topic)
    for document in random.Random(seed).sample(topic, DONE):
        pool.studio.annotate(document.text)
    project, ids = pool.project.stored, {document.id for document in topic}

    def next_queue() -> float:
        shortlist.redraw(pool.store, project)
        pool.score()
        best = queueing.best_first(pool.store, project, scoring.needs(pool.store, project))
        # As a top-up does, this passes over what is a task already.
        done = {task["data"]["text"] for task in pool.studio.held["tasks"].values()}
        queue = list(islice((d for _, d in best if d.text not in done), project.settings.queue))
        return sum(document.id in ids for document in queue) / len(queue)

    first, scored_first, scored = next_queue(), pool.status.scored, 0
    last = first
    # Each draw lists more of the relevant documents that are unscored. The others' scores decide nothing.
    while scored < (scored := pool.status.scored):
        last = next_queue()
    return first, scored_first, last


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--text", type=Path, nargs="+", required=True)
    parser.add_argument("--topic", nargs="+", required=True)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    scoring.MOST_SCORED_AHEAD = 0
    others, topics = list(read(options.text)), {}
    for name in options.topic:
        if Path(name).exists():
            topics[Path(name).name] = list(islice(read(name, skip_mismatches=True), TOPIC))
        else:
            topics[name] = [d for d in others if re.search(name, d.text)][:TOPIC]
            others = [d for d in others if not re.search(name, d.text)]
    synthetic = abstracts((document.text for document in others), POOL - TOPIC)
    print(f"{hardware()}\nA random queue has {(TOPIC - DONE) / (POOL - DONE):.2%} on the topic.")
    print(
        "| Topic | The rest | Seed | First queue | Scored for it | Once all are scored |\n|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        base = Path(folder, "base")
        with opened(base) as pool:
            pool.add(islice(synthetic, POOL - TOPIC - len(others)))
        for kind, rest in (("synthetic", synthetic), (f"{len(others):,} real", others)):
            with opened(Path(folder, "rest"), base) as pool:
                pool.add(rest)
            for name, topic in topics.items():
                assert len(topic) == TOPIC, f"{name} has only {len(topic)} abstracts."
                for seed in range(options.seeds):
                    with opened(Path(folder, "run"), Path(folder, "rest")) as pool:
                        first, scored, last = shares(pool, topic, seed)
                    print(f"| {name} | {kind} | {seed} | {first:.0%} | {scored} | {last:.0%} |", flush=True)


if __name__ == "__main__":
    main()
