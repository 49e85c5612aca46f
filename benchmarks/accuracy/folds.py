"""Five-fold F1 of a recipe on a small corpus: the 400 training documents of DIANN English, for disabilities.

    python -m benchmarks.accuracy.folds --data DIR NAME [--vectors-of MODEL] [--set KEY=VALUE]...

The counts of each fold are kept in benchmarks/results/folds/NAME.json, so a run that was stopped goes on.
MODEL is a model folder whose word vectors take the place of the starter's.
It ends by printing the table of all the runs there.
"""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.machine import hardware
from corpora import catalogue, score
from corpora.document import text_hash
from model import Recipe, train
from model.starter_vectors import starter_vectors

RESULTS = Path(__file__).parents[1] / "results" / "folds"
FOLDS, LABEL = 5, "Disability"


def run_fold(documents, recipe, vectors, fold):
    """The fold's number is also its seed."""
    unseen = documents[fold::FOLDS]
    start = time.process_time()
    known = [document for number, document in enumerate(documents) if number % FOLDS != fold]
    tagger = train(known, recipe=recipe, vectors=vectors, seed=fold, device="cpu")
    seconds = round(time.process_time() - start)
    predicted = [found.document for found in tagger.predict(unseen, labels=[LABEL])]
    counts = score(unseen, predicted, labels=[LABEL]).to_json()["exact"]["micro"]
    return {key: counts[key] for key in ("tp", "fp", "fn")} | {"cpu_seconds": seconds}


def percentages(folds):
    tp, fp, fn = (sum(fold[key] for fold in folds) for key in ("tp", "fp", "fn"))
    return [f"{100 * share:.1f}" for share in (tp / (tp + fp), tp / (tp + fn), 2 * tp / (2 * tp + fp + fn))]


def report():
    print("| Run | Precision | Recall | F1 | F1 by fold |\n|---|---|---|---|---|")
    for path in sorted(RESULTS.glob("*.json")):
        folds = json.loads(path.read_text())["folds"]
        by_fold = ", ".join(percentages([fold])[-1] for fold in folds)
        print(f"| {path.stem} | {' | '.join(percentages(folds))} | {by_fold} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("name")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--vectors-of", type=Path, metavar="MODEL")
    arguments = parser.parse_args()
    recipe = Recipe.load("default", overrides=dict(pair.split("=") for pair in arguments.set))
    vectors = []
    if arguments.vectors_of:
        recipe = replace(recipe, starter_vectors=False)
        vectors = [starter_vectors(arguments.vectors_of)]
    documents = [d for d in catalogue.load("diann-en", folder=arguments.data) if d.split != "test"]
    documents = sorted(documents, key=lambda document: text_hash(document.text))
    path = RESULTS / f"{arguments.name}.json"
    RESULTS.mkdir(parents=True, exist_ok=True)
    folds = json.loads(path.read_text())["folds"] if path.exists() else []
    for fold in range(len(folds), FOLDS):
        folds.append(run_fold(documents, recipe, vectors, fold))
        stored = {
            "recipe": recipe.to_json(),
            "hardware": hardware(),
            "folds": folds,
        }
        path.write_text(json.dumps(stored, indent=1) + "\n")
    report()


if __name__ == "__main__":
    main()
