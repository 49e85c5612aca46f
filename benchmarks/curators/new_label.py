"""Teaching the starter model a label by one retraining. README.md explains the table.

    python -m benchmarks.curators.new_label --data DIR [CASE]...   runs the cases that have no result
    python -m benchmarks.curators.new_label                        prints the table

A simulated curator marks DIANN's gold disabilities, and lets the starter's diseases and chemicals stand.
"""

import argparse
import importlib
import json
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from backend.domain.clock import now
from backend.domain.learning.runs import TrainingOptions
from backend.domain.projects import ProjectKey
from backend.domain.revisions import Revision
from backend.domain.schema import Label
from backend.domain.tasks import Task
from backend.jobs.training import train_project
from backend.library.fetching import fetch
from backend.loop import projects
from backend.loop.intake.recording import Submission, record
from backend.loop.labels import relabelled
from backend.loop.versions.models import open_model
from backend.settings import Settings
from backend.store import Store
from benchmarks.machine import hardware
from corpora import catalogue, score
from model import Tagger

RESULTS = Path(__file__).parents[1] / "results" / "new-label"
NEW, SEED = "Disability", 1
ALL = (NEW, "Disease", "Chemical")
PUBLIC = ("ncbi", "bc5cdr", "medic")
# The project's labels, what has been fetched, and how many abstracts are corrected.
CASES = {
    "alone": ((NEW,), (), 150),
    "beside": (ALL, (), 150),
    "replayed": (ALL, PUBLIC, 150),
    "replayed-200": (ALL, PUBLIC, 200),
}
COLUMNS = (("diann-en", NEW), ("ncbi", "Disease"), ("bc5cdr", "Disease"), ("bc5cdr", "Chemical"))


def submissions(starter, labels, count, data):
    train = list(catalogue.load("diann-en", folder=data, split="train"))
    chosen = [relabelled(document, {NEW: NEW}) for document in random.Random(SEED).sample(train, count)]
    for number, (gold, found) in enumerate(
        zip(chosen, starter.predict(chosen, labels=ALL[1:]), strict=True), 1
    ):
        accepted = [replace(span, score=None) for span in found.document.spans if span.label in labels]
        document = replace(gold, spans=(*gold.spans, *accepted), labels=labels, split=None)
        task = Task(number, replace(document, spans=(), labels=None), source=str(number))
        yield Submission(Revision(number, number, "reviewed", now(), document), task, original=[])


def f1s(tagger, data):
    found = {}
    for corpus in dict(COLUMNS):
        labels = [label for name, label in COLUMNS if name == corpus and label in tagger.labels]
        if labels:
            gold = list(catalogue.load(corpus, folder=data, split="test"))
            scores = score(gold, [p.document for p in tagger.predict(gold, labels=labels)], labels=labels)
            found |= {f"{corpus} {label}": round(scores.exact.labels[label].f1, 4) for label in labels}
    return found


def run(labels, fetched, count, data):
    starter = Tagger.starter()
    with tempfile.TemporaryDirectory() as home, Store(Settings(home=Path(home))) as store:
        for name in fetched:
            fetch(store, name, folder=data)
        project = projects.observe(
            store, projects.ObservedProject(ProjectKey(1, 0), "", list(map(Label, labels)))
        )
        record(store, project, submissions(starter, labels, count, data))
        importlib.import_module("model.spans.training.fitting")  # Importing torch is not timed.
        started = time.process_time()
        outcome = train_project(store, project, TrainingOptions(seed=SEED), sync=False)
        seconds = time.process_time() - started
        return {
            "starter": starter.card.id,
            "hardware": hardware(),
            "kind": outcome.kind,
            "outcome": outcome.outcome,
            "gate": outcome.figures,
            "cpu_seconds": round(seconds),
            "before": f1s(starter, data),
            "after": f1s(open_model(store, outcome.version), data),
        }


def print_table(results):
    names = [" ".join(column) for column in COLUMNS]
    print(f"| Case | Gate | CPU seconds | {' | '.join(names)} |\n|{'---|' * (3 + len(names))}")
    for case in CASES:
        if (path := results / f"new-label-{case}.json").exists():
            found = json.loads(path.read_text())
            before, after = found["before"], found["after"]
            cells = [f"{100 * after[name]:.1f}" for name in names]
            cells[1:] = [f"{100 * before[name]:.1f} to {100 * after[name]:.1f}" for name in names[1:]]
            print(f"| {case} | {found['outcome']} | {found['cpu_seconds']} | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--data", type=Path, help="the folder with the publishers' files")
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases).difference(CASES):
        parser.error(f"there is no case {min(unknown)}")
    for case in (arguments.cases or CASES) if arguments.data else ():
        if not (path := arguments.results / f"new-label-{case}.json").exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(run(*CASES[case], arguments.data), indent=1) + "\n")
    print_table(arguments.results)


if __name__ == "__main__":
    main()
