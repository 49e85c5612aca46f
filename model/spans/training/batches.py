"""Annotated documents as arrays, and the noisy batches that are drawn from them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from corpora.text.schemes import TokenSpan
from model.inputs.channels import PROJECT, SHAPE, Tally
from model.inputs.features import Features
from model.inputs.joined import JoinedTexts
from model.inputs.layout import Indices, SentenceLayout, ranges
from model.inputs.words import UNKNOWN
from model.network.batch import Batch
from model.network.crf import Floats
from model.network.layers import Network
from model.spans.training.sources import Example

_ALWAYS = -1
_ALWAYS_DROPPED = 0.04  # Even the commonest word is sometimes hidden, so that its context must do.
_MOST_COPIES = 6  # Of a sentence that has a rare label.
_FIXED_TABLE_SHARE = 0.4  # Pretrained vectors know more words than the training text, so they miss fewer.


@dataclass(frozen=True, slots=True)
class TrainingBatch:
    """The `inputs`, their gold `tags` (heads, tokens), and how much each sentence counts (heads, sentences)."""

    inputs: Batch
    tags: Indices
    weights: Floats


class TrainingSentences:
    """The sentences of all examples, and then of their `altered` copies, end to end."""

    def __init__(
        self,
        examples: Sequence[Example],
        altered: Sequence[Example],
        tallies: Sequence[Mapping[str, Tally]],
        network: Network,
    ) -> None:
        features = network.features
        self._recipe = features.recipe
        by_origin = {(copy.sourced.source, copy.sourced.hash): copy for copy in altered}
        origins = ((example.sourced.source, example.sourced.hash) for example in examples)
        copies = {number: by_origin[origin] for number, origin in enumerate(origins) if origin in by_origin}
        originals = [*range(len(examples)), *copies]
        # Of two versions of a document, one is shown in even epochs and the other in odd ones.
        turns = [n % 2 if n in copies else _ALWAYS for n in range(len(examples))]
        turns += [1 - n % 2 for n in copies]
        examples = [*examples, *copies.values()]
        texts = [example.tokenized for example in examples]
        joined = JoinedTexts(texts)
        self.forms, self._numbers = features.forms(joined)
        own = [tallies[original] for original in originals]
        self._states = features.states(joined, [example.is_correction for example in examples], own)
        self._droppable = np.array([name not in (SHAPE, PROJECT) for name in features.channels], dtype=bool)
        self._counted = np.array([name.startswith("mention word:") for name in features.channels], dtype=bool)
        self._tags = np.concatenate([_tags(example, network) for example in examples], axis=1)
        self.lengths = np.array([len(sentence) for tokenized in texts for sentence in tokenized.sentences])
        self._starts = self.lengths.cumsum() - self.lengths
        sizes = [len(tokenized.sentences) for tokenized in texts]
        self.documents, self._turns = np.repeat(originals, sizes), np.repeat(turns, sizes)
        annotated = [[example.sourced.annotates(head) for example in examples] for head in network.heads]
        self._weights = np.array(annotated, dtype=np.float64)[:, self.documents]
        self._hiding = self._hiding_rates(features)

    def shown_in(self, epoch: int) -> Indices:
        return np.flatnonzero(np.isin(self._turns, (_ALWAYS, epoch % 2)))

    def balanced(self, chosen: Indices) -> Indices:
        """These sentences, each repeated so that its rarest label would be in about half of them."""
        marks = np.logical_or.reduceat(self._tags > 0, self._starts, axis=1)[:, chosen]  # (heads, sentences)
        copies = np.minimum(_MOST_COPIES, len(chosen) / np.maximum(1, marks.sum(axis=1))).round()
        return np.repeat(chosen, (marks * copies[:, None]).max(axis=0, initial=1).astype(np.int64))

    def _hiding_rates(self, features: Features) -> Floats:
        """(forms, tables): how often a form is looked up as unknown, which is more the fewer documents have it."""
        rates = np.zeros(self.forms.rows.shape)
        documents = np.repeat(self.documents, self.lengths)
        strength = self._recipe.word_dropout
        for table, word_table in enumerate(features.tables if strength else ()):
            rows, size = self.forms.rows[:, table], len(word_table.keys) + 1
            spread = np.bincount(np.unique(documents * size + rows[self._numbers]) % size, minlength=size)
            rate = strength / (strength + spread[rows]) * (1 if word_table.trainable else _FIXED_TABLE_SHARE)
            rates[:, table] = rate + _ALWAYS_DROPPED * min(1, strength)
        return rates

    def batches(self, chosen: Indices, size: int, random: np.random.Generator) -> Iterator[TrainingBatch]:
        """The chosen sentences in shuffled batches of like length."""
        order = chosen[np.argsort(self.lengths[chosen] + 3 * random.random(len(chosen)))]
        for start in random.permutation(range(0, len(order), size)):
            yield self._batch(order[start : start + size], random)

    def _batch(self, sentences: Indices, random: np.random.Generator) -> TrainingBatch:
        lengths = self.lengths[sentences]
        tokens = ranges(self._starts[sentences], lengths)
        distinct, numbers = np.unique(self._numbers[tokens], return_inverse=True)
        forms = self.forms[distinct]
        draws = random.random((len(distinct), 1))
        forms.rows[draws < self._hiding[distinct]] = UNKNOWN
        dropped = random.random((len(sentences), len(self._droppable))) < self._recipe.feature_dropout
        states = self._states[tokens] * np.repeat(~(dropped & self._droppable), lengths, axis=0)
        if self._recipe.noise:
            # An everyday word that the corpora lack has no counts either, and must not look like a name for it.
            states *= ~((draws < _ALWAYS_DROPPED)[numbers] & self._counted)
        batch = Batch(forms, numbers, states, SentenceLayout(lengths))
        return TrainingBatch(batch, self._tags[:, tokens], self._weights[:, sentences])


def _tags(example: Example, network: Network) -> Indices:
    """(heads, tokens). A span that crosses the end of a sentence is cut in two."""
    tokenized = example.tokenized
    tags = np.zeros((len(network.heads), len(tokenized.tokens)), dtype=np.int64)
    sentence_of = np.repeat(np.arange(len(tokenized.sentences)), list(map(len, tokenized.sentences)))
    for row, (head, names) in enumerate(zip(network.heads, network.tags, strict=True)):
        within: dict[range, list[TokenSpan]] = {}
        for start, end, label in example.spans:
            if label in head:
                for sentence in tokenized.sentences[sentence_of[start] : sentence_of[end - 1] + 1]:
                    first, stop = max(start, sentence.start), min(end, sentence.stop)
                    within.setdefault(sentence, []).append(
                        TokenSpan(first - sentence.start, stop - sentence.start, label)
                    )
        for sentence, found in within.items():
            tags[row, sentence.start : sentence.stop] = list(
                map(names.index, network.scheme.encode(found, len(sentence)))
            )
    return tags
