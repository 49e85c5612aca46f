"""How soon a new label pays off, and which order of tasks makes that soonest. README.md explains the tables.

    python -m benchmarks.curators.few_documents --data DIR [learning] [ordering]   does the runs that have no result
    python -m benchmarks.curators.few_documents                                    prints the tables

A finished run is a file in benchmarks/results/few-documents. To measure afresh, give --results an empty folder.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

from backend.domain.project_settings import ProjectSettings
from backend.library.fetching import fetch
from backend.library.importing import import_corpus
from backend.settings import Settings
from backend.simulation.rounds import run_all
from backend.simulation.scenario import prepare
from backend.store import Store
from benchmarks.machine import hardware
from benchmarks.systems.running import ENVIRONMENT, ROOT, checkout
from corpora import Document, read, write

RESULTS = Path(__file__).parents[1] / "results" / "few-documents"
RELEASE = "172d5758c859d84055a7179f051520a008cd0ac1"  # 0.2.0
LABELS = {
    "craft": ("Cell", "CellPart", "Process"),
    "phee": ("AdverseEffect", "Age", "Dosage", "Indication", "Route"),
    "diann-en": ("Disability",),
}
TUNED_ON = ("Cell", "CellPart", "AdverseEffect", "Dosage", "Route")
SENTENCES = 10  # Of PHEE's, which count as one document.
# The documents that the curator has read, and those that the release's network is trained on.
COMPARED = {10: 20, 30: 60, 150: 150}
SEEDS, DEFAULT = (1, 2, 3), ProjectSettings().strategy
ORDERS, ORDERED, ORDER_SEEDS = ("random", "entropy", "least-confidence"), 49, (1, 2)
# Assumed, not timed: reading a word, editing a span, choosing an id, and searching for one.
SECONDS = {"words": 0.25, "edits": 3, "chosen": 3, "searched": 9}


def joined(sentences):
    text, spans = "", []
    for sentence in sentences:
        spans += [replace(s, start=s.start + len(text), end=s.end + len(text)) for s in sentence.spans]
        text += f"{sentence.text}\n"
    return Document(text.rstrip(), id=sentences[0].id, spans=tuple(spans), split=sentences[0].split)


def fill(library, data):
    for name in ("diann-en", "biored"):
        fetch(library, name, folder=data)
    for name, size in (("craft", 1), ("phee", SENTENCES)):
        every = list(read([data / f"new-labels/{name}.jsonl.gz"]))
        splits = [[document for document in every if document.split == split] for split in ("train", "dev")]
        documents = [joined(some[at : at + size]) for some in splits for at in range(0, len(some), size)]
        import_corpus(library, name, documents, labels=LABELS[name])


def scenario_of(library, corpus):
    """BioRED is read from no model, since the starter has seen it."""
    options = {"labels": LABELS[corpus]} if corpus in LABELS else {"model": "none"}
    return prepare(library, corpus, ProjectSettings(), splits=["dev"], relations=False, **options)


def released_network(scenario, documents, seed):
    """Its F1 by label, after each number of these documents."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.jsonl") for name in ("read", "dev")]
        write(documents, paths[0])
        write(scenario.scored["dev"], paths[1])
        script = ROOT / "benchmarks/systems/released_update.py"
        line = [sys.executable, script, *paths, str(seed), *map(str, COMPARED.values())]
        environment = ENVIRONMENT | {"PYTHONPATH": str(checkout(RELEASE))}
        return json.loads(subprocess.run(line, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def run(library, corpus, order, seed, limit, path):
    scenario = scenario_of(library, corpus)
    [curve] = run_all(scenario, [order], [seed], limit=limit)
    found = {"hardware": hardware(), "points": [asdict(point) for point in curve.points]}
    if limit > ORDERED:
        by_id = {document.id: document for document in scenario.pool}
        found["release"] = released_network(
            scenario, [by_id[id] for p in curve.points for id in p.read], seed
        )
    for point in found["points"]:
        del point["read"]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(found) + "\n")


def runs(table):
    if table == "learning":
        return [(corpus, DEFAULT, seed, max(COMPARED)) for seed, corpus in product(SEEDS, LABELS)]
    every = product(ORDER_SEEDS, ("craft", "phee", "biored"), ORDERS)
    return [(c, order, seed, ORDERED) for seed, c, order in every]


def file_of(results, run):
    return results / f"{'-'.join(map(str, run))}.json"


def print_learning(results):
    """The model that serves after so many documents is that of the last round that had ended by then."""
    cells = {}
    for path in filter(Path.exists, (file_of(results, run) for run in runs("learning"))):
        found = json.loads(path.read_text())
        for count, given in COMPARED.items():
            point = [point for point in found["points"] if point["documents"] <= count][-1]
            for label, f1 in point["f1_by_label"]["dev"].items():
                cells.setdefault(label, {}).setdefault(count, []).append(
                    (f1, found["release"][str(given)][label])
                )
    groups = {label: [label] for label in cells}
    groups |= {"Tuned on": set(cells) & set(TUNED_ON), "The others": set(cells) - set(TUNED_ON), "All": cells}
    print(f"| Label | {' | '.join(f'After {n} | 0.2.0 on {given}' for n, given in COMPARED.items())} |")
    for name, labels in groups.items() if cells else ():
        means = (np.mean([np.mean(cells[label][n], axis=0) for label in labels], axis=0) for n in COMPARED)
        print(f"| {name} | {' | '.join(f'{100 * value:.1f}' for pair in means for value in pair)} |")


def print_ordering(results):
    """F1 is averaged over the curator's time, up to that of the shortest run on the corpus."""
    curves = {}
    for run in runs("ordering"):
        if (path := file_of(results, run)).exists():
            points = json.loads(path.read_text())["points"]
            spent = [sum(point[name] * cost for name, cost in SECONDS.items()) for point in points]
            by_label = [point["f1_by_label"]["dev"] for point in points]
            f1s = [
                fmean(v for k, v in own.items() if k in TUNED_ON or run[0] == "biored") for own in by_label
            ]
            curves.setdefault(run[0], {}).setdefault(run[1], []).append((spent, f1s))
    print(
        f"| Corpus | Order | Minutes for {ORDERED} documents | F1 then | Mean F1 over equal time, by seed |"
    )
    for corpus, orders in curves.items():
        times = np.linspace(0, min(spent[-1] for own in orders.values() for spent, _ in own), 200)
        for order, own in orders.items():
            means = ", ".join(f"{100 * np.interp(times, *curve).mean():.1f}" for curve in own)
            minutes, last = (fmean(curve[side][-1] for curve in own) for side in (0, 1))
            print(f"| {corpus} | `{order}` | {minutes / 60:.0f} | {100 * last:.1f} | {means} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", default=["learning", "ordering"], metavar="learning|ordering")
    parser.add_argument("--data", type=Path, help="the folder with the publishers' files")
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    if arguments.data:
        with tempfile.TemporaryDirectory() as home, Store(Settings(home=Path(home))) as library:
            fill(library, arguments.data)
            for each in (run for table in arguments.tables for run in runs(table)):
                if not (path := file_of(arguments.results, each)).exists():
                    run(library, *each, path)
    print_learning(arguments.results)
    print_ordering(arguments.results)


if __name__ == "__main__":
    main()
