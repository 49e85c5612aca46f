"""Fitting the linker's one ranker, for every label."""

import json

import numpy as np
import torch

from model.card import STARTER, Card
from model.linking.knowledge import RANKER_FILE, starter_ranker

UNITS = 12
SEEDS = (0, 1)  # Each starts a fit, and their scores are averaged.
SHRINKAGE = 10


def fit(made, *, units=UNITS, shrinkage=SHRINKAGE, seeds=SEEDS, steps=200):
    """Maximise the likelihood of the right candidate, or of none where none is right."""
    made = [choices for choices in made if len(choices.evidence)]
    features = sorted({feature for choices in made for feature in choices.evidence.features})
    blocks, owners, weights = [], [], []
    for evidence, _, weight in made:
        columns = torch.tensor([features.index(feature) for feature in evidence.features])
        blocks.append((torch.from_numpy(evidence.values), columns))
        cases, own = np.unique(evidence.cases, return_inverse=True)
        owners.append(own + len(weights))
        weights += [weight] * len(cases)
    owner, right = np.concatenate(owners), np.concatenate([choices.right for choices in made])
    # Two sets of genes may both hold the gold ids, and only one candidate can be the answer.
    right = right / np.bincount(owner, right).clip(1)[owner]
    owner, right, weights = torch.from_numpy(owner), torch.from_numpy(right), torch.tensor(weights).double()

    def fitted(seed):
        start = torch.Generator().manual_seed(seed)
        shapes = (len(features), 1), (len(features), units), (units,)
        linear, hidden, outputs = parts = [
            torch.normal(0, 0.1, s, generator=start).requires_grad_() for s in shapes
        ]
        optimiser = torch.optim.LBFGS(parts, max_iter=steps, history_size=10, line_search_fn="strong_wolfe")

        def loss():
            optimiser.zero_grad()
            inputs = torch.hstack([linear, hidden])
            sums = (values @ inputs[columns] for values, columns in blocks)
            scores = torch.cat([each[:, 0] + each[:, 1:].tanh() @ outputs for each in sums]).double()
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


def write_weights(inputs, outputs):
    path = STARTER / RANKER_FILE
    lines = ",\n".join(f"  {json.dumps(feature)}: {json.dumps(row)}" for feature, row in inputs.items())
    path.write_text(f'{{\n "inputs": {{\n{lines}\n }},\n "outputs": {json.dumps(outputs)}\n}}\n')
    Card.read(STARTER).write(STARTER)
    starter_ranker.cache_clear()
