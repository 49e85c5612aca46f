"""Learning curves with a simulated curator. README.md explains the tables.

    python -m benchmarks.curators.active_learning --data DIR [RUN]...
        does the runs that have no result, as in ncbi:random:1
    python -m benchmarks.curators.active_learning [--plots FOLDER]
        prints the tables

A finished run is a file in benchmarks/results/active-learning. To measure afresh, give --results an empty folder.
"""

import argparse
import json
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from backend.domain.project_settings import ProjectSettings
from backend.library.fetching import fetch
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions.starters import starter_card
from backend.settings import Settings
from backend.simulation.curves import RoundResult, SimulatedRun, summarise
from backend.simulation.plot import draw
from backend.simulation.rounds import play
from backend.simulation.scenario import prepare
from backend.simulation.throwaway import throwaway_store
from backend.store import Store
from benchmarks.machine import hardware

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "benchmarks" / "results" / "active-learning"
# The starter's weights were trained on NCBI, and never on DIANN.
STARTS = {"ncbi": "none", "diann-en": "starter"}
SEEDS = (1, 2, 3)
SPLITS = ("dev", "test")
# Concepts are not scored, and the spans are the same without them. Updates are shortened to save time.
SETTINGS = ProjectSettings(overrides={"linking": "false", "update_epochs": "5"})
GROWTH = 0.5


def run(data, corpus, strategy, seed, path, enough):
    """Play until `enough` documents are read, unless the stored result goes that far."""
    if path.exists() and ((known := load_curve(path)).complete or known.points[-1].documents >= enough):
        return
    points = []
    with tempfile.TemporaryDirectory() as home, Store(Settings(home=Path(home))) as library:
        fetch(library, corpus, folder=data)
        scenario = prepare(library, corpus, SETTINGS, model=STARTS[corpus], splits=SPLITS, growth=GROWTH)
        with throwaway_store(scenario) as store:
            for point in play(SuggestionService(store), scenario, strategy, seed, total=len(scenario.pool)):
                print(path.stem, point, file=sys.stderr, flush=True)
                points.append(point)
                if point.documents >= enough:
                    break
    curve = SimulatedRun(strategy, seed, points[-1].documents == len(scenario.pool), tuple(points))
    stored = {"starter": starter_card().id, "hardware": hardware(), "set": SETTINGS.overrides}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(stored | {"curve": asdict(curve)}) + "\n")


def load_curve(path):
    curve = json.loads(path.read_text())["curve"]
    return SimulatedRun(**curve | {"points": tuple(RoundResult(**point) for point in curve["points"])})


def print_tables(curves):
    def words(count):
        return "not reached" if count is None else f"{count:,}"

    print("| Corpus | Split | Full-data F1 | Order | Words to 95% | By seed | Of random's |\n|" + "---|" * 7)
    for corpus, found in curves.items():
        for split in SPLITS:
            summary = summarise(found, split)
            for one in summary.strategies if summary.full_data_f1 else ():
                seeds = "; ".join(map(words, one.words_to_target_by_seed.values()))
                share = "" if one.share_of_random is None else f"{one.share_of_random:.0%}"
                cells = corpus, split, f"{100 * summary.full_data_f1:.1f}", one.strategy
                print(f"| {' | '.join((*cells, words(one.words_to_target), seeds, share))} |")
    print("\n| Corpus | Order | From nothing | Edits | Without term memory |\n|" + "---|" * 5)
    for corpus, found in curves.items():
        for one in summarise([curve for curve in found if curve.complete], "test").strategies:
            counts = (
                f"{count:,} ({count / one.spans:.0%})" for count in (one.edits, one.edits_without_memory)
            )
            print(f"| {corpus} | {one.strategy} | {one.spans:,} | {' | '.join(counts)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="*", metavar="CORPUS:STRATEGY:SEED")
    parser.add_argument("--data", type=Path, help="the folder with the publishers' files")
    parser.add_argument("--documents", type=int, default=sys.maxsize, help="stop at the round that has these")
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--plots", type=Path, help="the folder to draw the curves in")
    arguments = parser.parse_args()
    every = [(c, order, seed) for seed in SEEDS for c in STARTS for order in ("diverse", "random")]
    asked = [name.split(":") for name in arguments.runs]
    for corpus, strategy, seed in (asked or every) if arguments.data else ():
        path = arguments.results / f"{corpus}-{strategy}-{seed}.json"
        run(arguments.data, corpus, strategy, int(seed), path, arguments.documents)
    curves = {c: list(map(load_curve, sorted(arguments.results.glob(f"{c}-*.json")))) for c in STARTS}
    print_tables(curves)
    for corpus, found in curves.items() if arguments.plots else ():
        picture = draw(found, "test", title=f"{corpus}, simulated curator")
        (arguments.plots / f"simulation-{corpus}.svg").write_text(picture)


if __name__ == "__main__":
    main()
