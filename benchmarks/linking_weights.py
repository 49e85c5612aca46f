"""Fitting the linker's ranker, on matches made by linkers that had not seen the document."""

import json

import numpy as np
from scipy.optimize import minimize

from benchmarks.linking_data import LABELS, current_ids, starter_linker
from corpora.document import text_hash
from model.linking import learn_links, ranking
from model.linking.mentions import spell_out

FOLDS = 5
UNITS = 10
SEEDS = (0, 1, 2)  # Each starts a fit, and their scores are averaged.
SHRINKAGE = 1.5
OTHER_SETUPS = 0.25  # The weight of a mention whose linker lacked the vocabularies or the other mentions.


def choices(linker, documents, gold_ids, weight):
    """For each distinct mention of a document: its matches' evidence, which of them are right, and a weight."""
    for document in documents:
        pairs = list(zip(spell_out(document.text, document.spans), document.spans, strict=True))
        for label in LABELS:
            gold = {mention: gold_ids(span) for mention, span in pairs if span.label == label}
            weighed = linker.for_label(label).evidence(list(gold), document.text)
            for ids, (found, context) in zip(gold.values(), weighed, strict=True):
                if found.matches:
                    evidence = [m.evidence | more for m, more in zip(found.matches, context, strict=True)]
                    yield evidence, [set(match.concepts) == ids for match in found.matches], weight


def held_out_choices(documents, indexes):
    whole = starter_linker(documents, indexes)
    folds = [int(text_hash(document.text), 16) % FOLDS for document in documents]
    for fold in range(FOLDS):
        known = [document for document, own in zip(documents, folds, strict=True) if own != fold]
        unseen = [document for document, own in zip(documents, folds, strict=True) if own == fold]
        linker = learn_links(labels=LABELS, documents=known, vocabularies=whole.vocabularies, shipped={})
        yield from choices(linker, unseen, current_ids(whole), 1.0)
        # A project may have only a vocabulary, or only its curators' ids.
        if fold == 0:
            linker = learn_links(labels=LABELS, vocabularies=whole.vocabularies, shipped={})
            yield from choices(linker, unseen, current_ids(whole), OTHER_SETUPS)
        elif fold == 1:
            linker = learn_links(labels=LABELS, documents=known, shipped={})
            yield from choices(linker, unseen, lambda span: set(span.concepts), OTHER_SETUPS)


def fit(made, *, units=UNITS, shrinkage=SHRINKAGE, seeds=SEEDS):
    """Maximise the likelihood of the right match, or of none where none is right."""
    features = sorted({feature for evidence, _, _ in made for each in evidence for feature in each})
    columns = {feature: column for column, feature in enumerate(features)}
    right = np.concatenate([flags for _, flags, _ in made])
    rows = np.zeros((len(right), len(features)), np.float32)
    for row, each in zip(rows, (each for evidence, _, _ in made for each in evidence), strict=True):
        row[[columns[feature] for feature in each]] = list(each.values())
    owner = np.repeat(np.arange(len(made)), [len(flags) for _, flags, _ in made])
    weights = np.array([weight for _, _, weight in made])

    def split(flat):
        return flat[units:].reshape(len(features), 1 + units), flat[:units]

    def loss(flat):
        inputs, outputs = split(flat.astype(np.float32))
        sums = rows @ inputs
        hidden = np.tanh(sums[:, 1:])
        scores = (sums[:, 0] + hidden @ outputs).astype(float)
        total = 1 + np.bincount(owner, odds := np.exp(scores))
        value = weights @ np.log(total) - (weights[owner] * right) @ scores
        error = (weights[owner] * (odds / total[owner] - right)).astype(np.float32)[:, None]
        back = np.hstack([error, error * (1 - hidden**2) * outputs])
        gradient = np.append(hidden.T @ error, rows.T @ back)
        return value + shrinkage * flat @ flat / 2, gradient + shrinkage * flat

    starts = (
        np.random.default_rng(seed).normal(0, 0.1, units + len(features) * (1 + units)) for seed in seeds
    )
    fits = [split(minimize(loss, x, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x) for x in starts]
    inputs = np.hstack(
        [np.mean([each[:, :1] for each, _ in fits], axis=0), *(each[:, 1:] for each, _ in fits)]
    )
    outputs = np.concatenate([each for _, each in fits]) / len(fits)
    return dict(zip(features, inputs.round(3).tolist(), strict=True)), outputs.round(3).tolist()


def write_weights(inputs, outputs, path):
    lines = ",\n".join(f"  {json.dumps(feature)}: {json.dumps(row)}" for feature, row in inputs.items())
    path.write_text(f'{{\n "inputs": {{\n{lines}\n }},\n "outputs": {json.dumps(outputs)}\n}}\n')
    ranking.ranker.cache_clear()
