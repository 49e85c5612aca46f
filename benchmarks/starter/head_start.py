"""Build the network from which a new label's branch begins, in model/head_start. Run it after `starter`.

    python -m benchmarks.starter.head_start --data DIR

The starter's network gets a dictionary and a head for each group of MeSH's branches, and reads unlabelled abstracts
once. Their labels are the dictionaries' matches, and the starter's own spans so that it keeps those heads. Each
dictionary is hidden half of the time, so that the words and their context must often do.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from benchmarks.starter.starter_vectors import unlabelled_texts
from corpora import Document, catalogue
from corpora.text.schemes import TokenSpan
from corpora.vocabularies.dictionary import Dictionary
from model import Prediction, Tagger
from model.inputs.channels import BEGIN, END, SINGLE
from model.inputs.joined import JoinedTexts
from model.mesh_branches import descriptors_under
from model.network.weights import Weights
from model.spans import storage
from model.spans.branch import Branch
from model.spans.training import assembly, head_start, sources
from model.spans.training.batches import TrainingSentences
from model.spans.training.learner import Learner, Pace

# The starter's dictionaries already have the organisms, diseases and chemicals.
GROUPS = {
    "anatomy": "A",
    "cells": "A11",
    "parts of cells": "A11.284",
    "symptoms": "C23.888",
    "preparations": "D26 D27",
    "diagnosis": "E01",
    "treatments": "E02 E03 E04 E06",
    "techniques": "E05 E07",
    "behaviour": "F01 F02",
    "physical phenomena": "G01 G17",
    "molecular processes": "G02 G03 G04 G05 G06",
    "physiology": "G07 G08 G09 G10 G11 G12 G14",
    "society": "H I J L N",
    "persons": "M",
    "places": "Z",
}
TEXTS = ("unlabelled/*.jsonl.gz", "chemdisgene/*abstracts.txt.gz", "screening/precision-*.jsonl.gz")
ABSTRACTS, SEED = 7000, 0
# The word tables stay the starter's, so that they need not be stored twice.
RATE, PACE = 0.004, Pace(heads=3, channels=0.5, tables=0)


def dictionaries():
    """A descriptor lies only in the narrowest of the groups that nest."""
    for name, numbers in GROUPS.items():
        inner = [own for own in GROUPS.values() if own != numbers and own.startswith(numbers)]
        taken = {concept.id for number in inner for concept in descriptors_under(number)}
        concepts = (c for number in numbers.split() for c in descriptors_under(number) if c.id not in taken)
        yield Dictionary(f"mesh {name}", f"({name})", tuple(concepts))


def with_matches(example, features, labels):
    """Also marked with each label's names, but for those inside a mention of several words."""
    states, spans = features.states(JoinedTexts([example.tokenized])).astype(int), list(example.spans)
    inside = np.zeros(len(states), bool)
    for span in spans:
        inside[span.start : span.end] = span.end - span.start > 1
    for label in labels:
        state = states[:, features.channels.index(f"name:{label}")]
        place = np.where(state > 0, (state - 1) % SINGLE + 1, 0)
        firsts, lasts = (np.flatnonzero(np.isin(place, (edge, SINGLE))).tolist() for edge in (BEGIN, END))
        extents = ((first, last + 1) for first, last in zip(firsts, lasts, strict=True))
        spans += [TokenSpan(start, end, label) for start, end in extents if not inside[start:end].any()]
    return replace(example, spans=spans)


def build(data, starter):
    torch.manual_seed(SEED)
    texts, unseen = unlabelled_texts(data, TEXTS), catalogue.held_out_splits(data)
    chosen = [Document(text) for text in random.Random(SEED).sample(texts, ABSTRACTS) if text not in unseen]
    [base], listed = starter.branches, list(dictionaries())
    added = [dictionary.label for dictionary in listed]
    labels = (*base.labels, *added)
    recipe = replace(starter.recipe, lexicon=False, feature_dropout=0.5, dropout=0.25)
    grown = assembly.grown_branch(base, recipe, [(label,) for label in labels], (), listed)
    tagged = [replace(found.document, labels=labels) for found in starter.network()(map(Prediction, chosen))]
    examples = [
        with_matches(
            sources.Example.of(sourced, recipe, "en", base.features.spellings), grown.features, added
        )
        for sourced in sources.collect({"unlabelled": tagged}, ())
    ]
    learner = Learner(grown.weights.network(), PACE)
    sentences = TrainingSentences(examples, (), [{}] * len(examples), learner.result)
    every = np.arange(len(sentences.lengths))
    learner.learn(sentences.batches(every, recipe.batch_size, np.random.default_rng(SEED)), RATE)
    # Weights that fit half precision take half the room in the wheel.
    return Branch(Weights.of(learner.result.half().float()), base.calibration)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    starter = Tagger.starter(device="cpu").spans
    head_start.FOLDER.mkdir(exist_ok=True)
    branch = build(parser.parse_args().data, starter)
    storage.write(head_start.FOLDER, starter.recipe, [branch], beside=starter.branches[0])


if __name__ == "__main__":
    main()
