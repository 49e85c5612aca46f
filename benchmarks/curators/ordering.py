"""Whether counting unknown concepts, or favouring a label, saves a simulated curator's work. See README.md.

    python -m benchmarks.curators.ordering --data DIR [RUN]...
        does the runs that have no result, as in entropy+Variant:1
    python -m benchmarks.curators.ordering
        prints the table

A finished run is a file in benchmarks/results/ordering. To measure afresh, give --results an empty folder.
"""

import argparse
import json
import sys
import tempfile
import time
from dataclasses import asdict
from itertools import product
from pathlib import Path

from backend.domain.project_settings import ProjectSettings
from backend.library.fetching import fetch
from backend.settings import Settings
from backend.simulation.rounds import run_all
from backend.simulation.scenario import prepare
from backend.store import Store
from benchmarks.curators.active_learning import load_curve
from benchmarks.machine import hardware

RESULTS = Path(__file__).parents[1] / "results" / "ordering"
CORPUS, SPLIT, DOCUMENTS = "biored", "dev", 100
OVERRIDES = {"update_epochs": "5"}
FAVOURED = "Variant"
ORDERS = ("random", "entropy", "concepts", f"entropy+{FAVOURED}")
SEEDS = (1, 2, 3)


def run(library, order, seed, path):
    strategy, *favour = order.split("+")
    settings = ProjectSettings(overrides=OVERRIDES, favour=favour)
    scenario = prepare(library, CORPUS, settings, model="none", splits=[SPLIT], growth=0, relations=False)
    started = time.process_time()
    [curve] = run_all(scenario, [strategy], [seed], limit=DOCUMENTS)
    print(path.stem, f"{time.process_time() - started:.0f} CPU-seconds", file=sys.stderr)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"hardware": hardware(), "set": OVERRIDES, "curve": asdict(curve)}) + "\n")


def print_table(results):
    """The end of each run. Runs with one seed share their first round, so they are best compared with each other."""
    print(
        f"| Seed | Order | Words read | Span edits | Ids searched for | F1 | Right ids | F1 of {FAVOURED} |"
    )
    print("|" + "---|" * 8)
    for seed, order in product(SEEDS, ORDERS):
        if (path := results / f"{order}-{seed}.json").exists():
            end = load_curve(path).points[-1]
            work = (f"{count:,}" for count in (end.words, end.edits, end.searched))
            shares = end.f1[SPLIT], end.right_ids[SPLIT], end.f1_by_label[SPLIT][FAVOURED]
            name = f"`{order.partition('+')[0]}`" + f", favouring {FAVOURED}" * ("+" in order)
            print(f"| {seed} | {name} | {' | '.join((*work, *(f'{100 * share:.1f}' for share in shares)))} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="*", metavar="STRATEGY[+LABEL]:SEED")
    parser.add_argument("--data", type=Path, help="the folder with the publishers' files")
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    asked = [name.split(":") for name in arguments.runs] or [(o, seed) for seed in SEEDS for o in ORDERS]
    if arguments.data:
        with tempfile.TemporaryDirectory() as home, Store(Settings(home=Path(home))) as library:
            fetch(library, CORPUS, folder=arguments.data)
            for order, seed in asked:
                if not (path := arguments.results / f"{order}-{seed}.json").exists():
                    run(library, order, int(seed), path)
    print_table(arguments.results)


if __name__ == "__main__":
    main()
