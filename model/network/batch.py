"""What a network takes in and which tags it gives, in terms that need no torch."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpora.text.overlap_scheme import BIOES_V
from corpora.text.schemes import IOB2, IOBES, OUTSIDE, Scheme
from model.inputs.channels import States
from model.inputs.features import Features, Forms
from model.inputs.joined import JoinedTexts
from model.inputs.layout import Indices, SentenceLayout
from model.recipes.recipe import Recipe

Head = tuple[str, ...]  # The labels that one chain of tags carries.
# The most tokens that go through the network at once, which bounds its memory however long a document is.
BLOCK_TOKENS = 32_000


@dataclass(frozen=True, slots=True)
class Batch:
    """Sentences end to end: token n is form `numbers[n]`, and has the channel states `states[n]`."""

    forms: Forms
    numbers: Indices
    states: States
    layout: SentenceLayout


def blocks(features: Features, joined: JoinedTexts) -> Iterator[tuple[int, Batch]]:
    """The texts in batches of whole sentences, each after the number of its first token."""
    forms, numbers = features.forms(joined)
    states = features.states(joined)
    whole = SentenceLayout([len(sentence) for text in joined.texts for sentence in text.sentences])
    if whole.firsts[-1] < BLOCK_TOKENS:
        yield 0, Batch(forms, numbers, states, whole)
        return
    cuts = np.flatnonzero(np.diff(whole.firsts // BLOCK_TOKENS)) + 1
    for firsts, lengths in zip(np.split(whole.firsts, cuts), np.split(whole.lengths, cuts), strict=True):
        block = slice(firsts[0], firsts[-1] + lengths[-1])
        distinct, renumbered = np.unique(numbers[block], return_inverse=True)
        yield int(firsts[0]), Batch(forms[distinct], renumbered, states[block], SentenceLayout(lengths))


def scheme_of(recipe: Recipe) -> Scheme:
    schemes: dict[str, Scheme] = {"iob2": IOB2, "iobes": IOBES, "bioes-v": BIOES_V}
    return schemes[recipe.scheme]


def forbidden_steps(recipe: Recipe, head: Head) -> NDArray[np.bool_]:
    """(tags + 1, tags + 1), from row to column. The last row starts a sentence, and the last column ends one.

    Local decoding forbids no step and learns none, which makes a chain a softmax for each token.
    """
    scheme = scheme_of(recipe)
    edges = [*scheme.tags(head), OUTSIDE]
    return np.array([[recipe.decoder == "crf" and not scheme.allows(a, b) for b in edges] for a in edges])
