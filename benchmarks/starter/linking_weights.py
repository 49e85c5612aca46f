"""Fitting the linker's one ranker, for every label."""

import json

import numpy as np
import torch

from model.card import STARTER, Card
from model.linking.knowledge import RANKER_FILE, starter_ranker

UNITS = 12
SEEDS = (0, 1)  # Each starts a fit, and their scores are averaged.
SHRINKAGE = 2.5


def fit(made, *, units=UNITS, shrinkage=SHRINKAGE, seeds=SEEDS):
    """Maximise the likelihood of the right match, or of none where none is right."""
    features = sorted({feature for evidence, _, _ in made for each in evidence for feature in each})
    columns = {feature: column for column, feature in enumerate(features)}
    # A set of genes may be found in two ways, and only one candidate can be the answer.
    right = np.concatenate([np.divide(flags, sum(flags) or 1) for _, flags, _ in made])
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
            sums = rows @ torch.hstack([linear, hidden])
            scores = (sums[:, 0] + sums[:, 1:].tanh() @ outputs).double()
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
