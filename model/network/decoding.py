"""From a chain's distribution to spans of tokens, each with its marginal probability."""

from collections.abc import Iterator, Sequence

import numpy as np

from corpora.text.schemes import Scheme, TokenSpan
from model.network.crf import Chain

# Spans less probable than this are not worth a second look.
FLOOR = 0.01
Scored = tuple[TokenSpan, float]


def probable_spans(chain: Chain, head: int, tags: Sequence[str]) -> Iterator[Scored]:
    """Every span of an IOBES head whose probability is above `FLOOR`, whether or not on the best path."""
    marginals = chain.marginals[head]
    is_last = np.zeros(chain.layout.size, dtype=bool)
    is_last[chain.layout.lasts] = True
    for label in [tag[2:] for tag in tags if tag[0] == "S"]:
        previous, inside, end, single = (tags.index(f"{prefix}-{label}") for prefix in "BIES")
        starts = np.flatnonzero(marginals[single] > FLOOR)
        for start, probability in zip(starts.tolist(), marginals[single, starts].tolist(), strict=True):
            yield TokenSpan(start, start + 1, label), probability
        # All spans that have begun grow by a token a round, until they are too improbable.
        starts = np.arange(chain.layout.size)
        so_far = marginals[previous]
        length = 1
        while (alive := (so_far > FLOOR) & ~is_last[starts + length - 1]).any():
            starts, so_far = starts[alive], so_far[alive]
            ended = so_far * chain.step(head, starts + length, previous, end)
            so_far = so_far * chain.step(head, starts + length, previous, inside)
            previous, length = inside, length + 1
            for start, probability in zip(starts.tolist(), ended.tolist(), strict=True):
                if probability > FLOOR:
                    yield TokenSpan(start, start + length, label), probability


def best_spans(chain: Chain, scheme: Scheme, tags: Sequence[Sequence[str]]) -> Iterator[Scored]:
    """The spans on each head's best path, with the probability of their stretch of it."""
    layout = chain.layout
    for head, (path, names) in enumerate(zip(chain.best_path(), tags, strict=True)):
        steps = chain.step(head, np.arange(layout.size), np.roll(path, 1), path)
        tagged = np.flatnonzero(np.add.reduceat(path, layout.firsts))
        for first, last in zip(layout.firsts[tagged].tolist(), layout.lasts[tagged].tolist(), strict=True):
            for start, end, label in scheme.decode([names[tag] for tag in path[first : last + 1]]):
                start, end = first + start, first + end
                probability = chain.marginals[head, path[start], start] * steps[start + 1 : end].prod()
                if names[path[end - 1]][0] in "BI" and end <= last:
                    # IOB2 has no tag for an end: the span is this one only if the next token does not go on.
                    going_on = names.index(f"I-{label}")
                    probability *= 1 - chain.step(head, np.array([end]), path[end - 1], going_on)[0]
                yield TokenSpan(start, end, label), float(probability)
