from itertools import pairwise, product

import numpy as np
import pytest
import torch

from corpora.text.schemes import IOB2, IOBES, OUTSIDE
from model.inputs.layout import SentenceLayout
from model.network.crf import Chain
from model.network.fused import NegativeLogLikelihood
from model.spans.decoding import FLOOR, probable_spans
from model.spans.papers import best_spans

LAYOUT = SentenceLayout([3, 1, 4, 3])
HEADS = 2


def random_chain(scheme, spread=1.5):
    random = np.random.default_rng(0)
    tags = scheme.tags(["A"])
    edges = [*tags, OUTSIDE]
    allowed = [[scheme.allows(first, second) for second in edges] for first in edges]
    emissions = spread * random.normal(size=(HEADS, len(tags), LAYOUT.size))
    return emissions, np.where(allowed, random.normal(size=(HEADS, len(edges), len(edges))), -np.inf)


def path_score(emissions, transitions, path):
    steps = sum(transitions[step] for step in pairwise([-1, *path, -1]))
    return steps + sum(emissions[tag, token] for token, tag in enumerate(path))


def enumerated(emissions, transitions):
    """For each head and sentence: its tokens, its log partition, and the probability of every path."""
    for head, sentence in product(range(HEADS), range(len(LAYOUT.lengths))):
        tokens = np.arange(LAYOUT.firsts[sentence], LAYOUT.lasts[sentence] + 1)
        paths = list(product(range(emissions.shape[1]), repeat=len(tokens)))
        scores = np.array([path_score(emissions[head][:, tokens], transitions[head], path) for path in paths])
        total = np.logaddexp.reduce(scores)
        yield head, sentence, tokens, total, dict(zip(paths, np.exp(scores - total), strict=True))


def span_probabilities(scheme, emissions, transitions):
    tags, spans = scheme.tags(["A"]), {}
    for head, _, tokens, _, paths in enumerated(emissions, transitions):
        for path, probability in paths.items():
            for start, end, label in scheme.decode([tags[tag] for tag in path]) if head == 0 else ():
                key = (tokens[0] + start, tokens[0] + end, label)
                spans[key] = spans.get(key, 0) + probability
    return spans


@pytest.mark.parametrize("scheme", [IOB2, IOBES])
@pytest.mark.parametrize("spread", [1.5, 60])
def test_partition_best_path_and_marginals_match_enumeration(scheme, spread):
    emissions, transitions = random_chain(scheme, spread)
    chain = Chain(emissions, transitions, LAYOUT)
    for head, sentence, tokens, total, paths in enumerated(emissions, transitions):
        assert chain.log_partition[head, sentence] == pytest.approx(total)
        assert tuple(chain.best[0][head, tokens]) == max(paths, key=paths.get)
        assert np.exp(chain.best[1][head, sentence] - total) == pytest.approx(max(paths.values()))
        marginals = np.zeros((emissions.shape[1], len(tokens)))
        for path, probability in paths.items():
            marginals[path, range(len(tokens))] += probability
        np.testing.assert_allclose(chain.marginals[head][:, tokens], marginals, atol=1e-9)


def test_probable_spans_are_all_those_above_the_floor():
    emissions, transitions = random_chain(IOBES)
    expected = {span: p for span, p in span_probabilities(IOBES, emissions, transitions).items() if p > FLOOR}
    found = probable_spans(Chain(emissions, transitions, LAYOUT), 0, IOBES.tags(["A"]), "A")
    assert {(start, end, "A"): p for start, end, p in zip(*found, strict=True)} == pytest.approx(expected)


@pytest.mark.parametrize("scheme", [IOB2, IOBES])
def test_spans_of_the_best_path_are_scored_by_their_marginal(scheme):
    emissions, transitions = random_chain(scheme)
    expected = span_probabilities(scheme, emissions, transitions)
    best = best_spans(Chain(emissions, transitions, LAYOUT), 0, scheme.tags(["A"]), "A", scheme)
    found = {(start, end, "A"): p for start, end, p in zip(*best, strict=True)}
    assert found
    assert found == pytest.approx({span: expected[span] for span in found})


def test_loss_matches_enumeration_and_its_gradient_matches_finite_differences():
    emissions, transitions = random_chain(IOBES)
    tags = Chain(-emissions, transitions, LAYOUT).best[0]
    weights = np.array([[1.0, 1, 0, 2], [0, 1, 1, 1]])
    forbidden = torch.tensor(np.isinf(transitions))

    def loss(emissions, transitions):
        return NegativeLogLikelihood.apply(
            emissions, transitions.masked_fill(forbidden, -np.inf), LAYOUT, tags, weights
        )

    inputs = [
        torch.tensor(array, requires_grad=True) for array in (emissions, np.nan_to_num(transitions, neginf=0))
    ]
    expected = sum(
        -weights[head, sentence] * np.log(paths[tuple(tags[head, tokens])])
        for head, sentence, tokens, _, paths in enumerated(emissions, transitions)
    )
    assert loss(*inputs).item() == pytest.approx(expected)
    assert torch.autograd.gradcheck(loss, inputs)


def test_dictionary_papers_worked_example_scores_36_against_34():
    # "In colon carcinoma cells". The paper's sums give the scores on its two paths; the others are zero here.
    outside, begin, inside, edge = range(4)
    emissions, transitions = np.zeros((1, 3, 4)), np.zeros((1, 4, 4))
    emissions[0, [outside, begin, inside, begin, outside], [0, 1, 2, 2, 3]] = [3, 5, 7, 9, 8]
    steps = {(edge, outside): 4, (outside, begin): 2, (begin, inside): 4, (inside, outside): 2}
    for step, value in (steps | {(begin, begin): 1, (begin, outside): 1, (outside, edge): 1}).items():
        transitions[0][step] = value
    chain = Chain(emissions, transitions, SentenceLayout([4]))
    local = Chain(emissions, np.zeros_like(transitions), SentenceLayout([4])).best[0]
    assert chain.best[0].tolist() == [[outside, begin, inside, outside]]
    assert chain.best[1].item() == 36
    assert local.tolist() == [[outside, begin, begin, outside]]
    assert chain.log_partition.item() - chain.loss(local, np.ones((1, 1)))[0] == pytest.approx(34)
