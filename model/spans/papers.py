"""Decoding as the two papers do: the spans of the best path, with no document rules."""

from collections.abc import Sequence

import numpy as np

from corpora.text.schemes import Scheme
from model.network.crf import Chain
from model.spans.decoding import NO_STRETCHES, Stretches


def best_spans(chain: Chain, head: int, tags: Sequence[str], label: str, scheme: Scheme) -> Stretches:
    """A label's spans on its head's best path, with the probability of their stretch of it."""
    layout, path, found = chain.layout, chain.best[0][head], []
    steps = chain.step(head, np.arange(layout.size), np.roll(path, 1), path)
    tagged = np.flatnonzero(np.add.reduceat(path, layout.firsts))
    for first, last in zip(layout.firsts[tagged].tolist(), layout.lasts[tagged].tolist(), strict=True):
        spans = scheme.decode([tags[tag] for tag in path[first : last + 1]])
        for start, end in ((first + span.start, first + span.end) for span in spans if span.label == label):
            probability = chain.marginals[head, path[start], start] * steps[start + 1 : end].prod()
            if tags[path[end - 1]][0] in "BI" and end <= last:
                # IOB2 has no tag for an end: the span is this one only if the next token does not go on.
                probability *= (
                    1 - chain.step(head, np.array([end]), path[end - 1], tags.index(f"I-{label}"))[0]
                )
            found.append((start, end, probability))
    return Stretches(*map(np.array, zip(*found, strict=True))) if found else NO_STRETCHES
