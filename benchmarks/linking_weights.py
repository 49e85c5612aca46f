"""Fitting the linker's ranker, on matches made by linkers that had not seen the document."""

import json

import numpy as np
import torch

from benchmarks.linking_data import LABELS, current_ids, starter_linker
from corpora.document import text_hash
from model.card import STARTER, Card
from model.linking import learn_links
from model.linking.candidates.mentions import spell_out
from model.linking.knowledge import starter_rankers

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
    rows, right = torch.from_numpy(rows), torch.from_numpy(right)
    owner = torch.repeat_interleave(torch.tensor([len(flags) for _, flags, _ in made]))
    weights = torch.tensor([weight for _, _, weight in made]).double()

    def fitted(seed):
        start = torch.Generator().manual_seed(seed)
        shapes = (len(features), 1), (len(features), units), (units,)
        linear, hidden, outputs = parts = [
            torch.normal(0, 0.1, s, generator=start).requires_grad_() for s in shapes
        ]
        optimiser = torch.optim.LBFGS(parts, max_iter=150, history_size=10, line_search_fn="strong_wolfe")

        def loss():
            optimiser.zero_grad()
            scores = (rows @ linear[:, 0] + (rows @ hidden).tanh() @ outputs).double()
            value = weights @ torch.ones_like(weights).index_add(0, owner, scores.exp()).log()
            value += (
                shrinkage * sum(part.square().sum() for part in parts) / 2 - (weights[owner] * right) @ scores
            )
            value.backward()
            return value

        optimiser.step(loss)
        return [part.detach().double().numpy() for part in parts]

    linear, hidden, outputs = zip(*map(fitted, seeds), strict=True)
    inputs = np.hstack([np.mean(linear, axis=0), *hidden]).round(3).tolist()
    return dict(zip(features, inputs, strict=True)), (np.concatenate(outputs) / len(seeds)).round(3).tolist()


def write_weights(inputs, outputs, ranker):
    path = STARTER / f"linker.{ranker}.json"
    lines = ",\n".join(f"  {json.dumps(feature)}: {json.dumps(row)}" for feature, row in inputs.items())
    path.write_text(f'{{\n "inputs": {{\n{lines}\n }},\n "outputs": {json.dumps(outputs)}\n}}\n')
    Card.read(STARTER).write(STARTER)
    starter_rankers.cache_clear()
