"""Fit the calibration's built-in weights, which a label has until held-out documents of its own move them.

    python -m benchmarks.starter.calibration --data DIR

A brief model learns from each corpus's train split. One logistic regression is then fitted to the candidates
that the models find in the dev splits, and written to model/spans/calibration.json. The models use no word
vectors, so the weights do not depend on which starter is installed.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from corpora import catalogue
from model import Recipe, train
from model.spans.calibration import BUILT_IN_FILE, Calibration
from model.spans.training.branch_training import judged_candidates
from model.spans.training.sources import Example, collect

CORPORA = ("ncbi", "bc5cdr", "diann-en")
BRIEF = {"epochs": "4", "decay": "0.8", "held_out": "0", "pretrained": "false", "linking": "false"}


def dev_candidates(data, name):
    """For each label of the corpus, its candidates' signals and whether each is right."""
    documents = list(catalogue.load(name, folder=data, split="train"))
    tagger = train(documents, recipe=Recipe.load("default", overrides=BRIEF), device="cpu")
    [branch] = tagger.branches
    dev = collect({name: catalogue.load(name, folder=data, split="dev")}, tagger.card.trained_on)
    examples = [Example.of(sourced, tagger.recipe, "en", branch.features.spellings) for sourced in dev]
    return judged_candidates(branch, examples).values()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=BUILT_IN_FILE)
    arguments = parser.parse_args()
    pairs = [pair for name in CORPORA for pair in dev_candidates(arguments.data, name)]
    signals, right = map(np.concatenate, zip(*pairs, strict=True))
    fitted = Calibration(prior={}).refit("any", signals, right, strength=1.0)
    weights = {signal: round(weight, 2) for signal, weight in fitted.weights["any"].items()}
    arguments.out.write_text(json.dumps(weights, indent=1) + "\n")
    print(f"Fitted to {len(right)} candidates, of which {right.mean():.0%} are right: {weights}")


if __name__ == "__main__":
    main()
