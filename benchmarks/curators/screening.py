"""The reading that screening saves at 95% recall, beside ASReview's default model, and how good its estimate is.

    python -m benchmarks.curators.screening --data DIR [--asreview PYTHON] [--review NAME]...

A simulated curator starts each review from one included and one excluded paper, which the seed draws, and then reads
from the top. The model is trained as often as in a project and gated, and held-out papers teach nothing.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from functools import cache
from math import ceil
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

from backend.domain.schema import Schema
from backend.loop.gold.held_out import is_held_out
from backend.loop.memory.term_memory import TermMemory
from backend.loop.suggesters.pipeline import Pipeline
from backend.loop.training import gate
from backend.loop.training.due import corrections_due
from backend.reports.progress.screening import ENOUGH, left_to_find
from backend.studio.setup.templates import template
from benchmarks.machine import hardware
from corpora import Document, read
from corpora.document import text_hash
from model import Tagger
from model.choices import document_choices
from model.training import train_choices

REVIEWS = ("ADHD", "Antihistamines", "CalciumChannelBlockers", "Estrogens", "NSAIDS", "ProtonPumpInhibitors")
SEEDS, RECALL = (0, 1, 2), 0.95
SCHEMA = Schema((), config=template("screening"))
NAME, RELEVANT, IRRELEVANT = SCHEMA.screening.name, SCHEMA.screening.relevant, SCHEMA.screening.irrelevant
SUGGESTED = Counter()  # By the suggested verdict and the true one.
PEER = Path(__file__).parent.parent / "systems" / "asreview_default.py"


def screen(starter, texts, labels, start, seed):
    """The order of reading, and at each training the estimate of the relevant papers left, with their true number."""
    papers = [
        Document(text, labels=(), answers={NAME: RELEVANT if label else IRRELEVANT}, choices=(NAME,))
        for text, label in zip(texts, labels, strict=True)
    ]
    held = [is_held_out(text_hash(text)) for text in texts]
    waiting = [n for n in random.Random(seed).sample(range(len(texts)), len(texts)) if n not in start]
    order, estimates, serving = list(start), [], Pipeline.of(SCHEMA, "starter", starter)
    while (found := sum(labels[n] for n in order)) < RECALL * sum(labels):
        taught, held_out = ([papers[n] for n in order if held[n] == kind] for kind in (False, True))
        candidate = replace(serving, tagger=train_choices(starter, taught))
        asked = {
            "held_out": held_out,
            "corrections": (),
            "rulings": TermMemory(),
            "trust": "none is held out",
        }
        if gate.judge(serving, candidate, **asked).passed:
            serving = candidate
        if choice := serving.tagger.choices.of_documents.get(NAME):
            left = [texts[n] for n in waiting]
            scores = choice.scores(left)[:, choice.answers.index((RELEVANT,))]
            waiting = [waiting[place] for place in (-scores).argsort(kind="stable")]
        if min(found, len(order) - found) >= ENOUGH:
            estimates.append(
                (found, left_to_find([labels[n] for n in order], len(waiting)), sum(labels) - found)
            )
        step = corrections_due(SCHEMA.settings, len(order), has_labels=False)
        for number in waiting[:step]:
            shown = serving.choosing.apply(Document(texts[number])).answers.get(NAME)
            SUGGESTED[shown, papers[number].answers[NAME]] += 1
        order, waiting = order + waiting[:step], waiting[step:]
    return order, estimates


def saved(order, labels):
    """WSS@95 (Cohen et al. 2006): the share of papers that are left unread, less what a random order leaves."""
    places = [place for place, number in enumerate(order, 1) if labels[number]]
    return 100 * (RECALL - places[ceil(RECALL * sum(labels)) - 1] / len(labels))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="folder with screening/NAME.jsonl.gz")
    parser.add_argument("--asreview", metavar="PYTHON", help="that of an environment with ASReview 3")
    parser.add_argument("--review", action="append", help="in place of all six")
    options, starter, rows = parser.parse_args(), Tagger.starter(device="cpu"), []
    print(f"{hardware()}\n")
    print(
        "| Review | Papers | Included | Curaloop | ASReview | Estimated of truly left, at 50% and 80% found |"
    )
    print("|---|---|---|---|---|---|")
    for review in options.review or REVIEWS:
        papers = list(read(options.data / f"screening/{review}.jsonl.gz"))
        texts, labels = [paper.text for paper in papers], [int(paper.meta["included"]) for paper in papers]
        kinds = [[n for n, label in enumerate(labels) if label == kind] for kind in (1, 0)]
        starts = [[random.Random(seed).choice(kind) for kind in kinds] for seed in SEEDS]
        with patch.object(document_choices, "words_of", cache(document_choices.words_of)):
            runs = [screen(starter, texts, labels, *each) for each in zip(starts, SEEDS, strict=True)]
        rows.append([mean(saved(order, labels) for order, _ in runs)])
        if options.asreview:
            asked = json.dumps({"texts": texts, "labels": labels, "starts": starts}).encode()
            with tempfile.TemporaryDirectory() as scratch:  # It leaves a cache where it runs.
                line = [Path(options.asreview).absolute(), "-I", PEER]
                orders = json.loads(subprocess.check_output(line, input=asked, cwd=scratch))
            rows[-1].append(mean(saved(order, labels) for order in orders))
        told = []
        for share in (0.5, 0.8):
            firsts = [next((e for e in own if e[0] >= share * sum(labels)), None) for _, own in runs]
            columns = list(zip(*filter(None, firsts), strict=True))[1:]
            told.append(" of ".join(f"{median(column):.0f}" for column in columns))
        figures = " | ".join(f"{figure:.1f}" for figure in rows[-1])
        print(f"| {review} | {len(labels)} | {sum(labels)} | {figures} | {'; '.join(told)} |", flush=True)
    print("| Mean | | |", " | ".join(f"{mean(column):.1f}" for column in zip(*rows, strict=True)), "| |")
    right, wrong = SUGGESTED[RELEVANT, RELEVANT], SUGGESTED[RELEVANT, IRRELEVANT]
    print(
        f"\nOf {SUGGESTED.total()} papers, {right} were rightly suggested as relevant, and {wrong} wrongly."
    )


if __name__ == "__main__":
    main()
