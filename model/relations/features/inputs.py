"""All that is read from a batch of pairs, each part when it is first needed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from model.relations.features import cues, measures
from model.relations.features.cues import Cues, mixed
from model.relations.features.hierarchy import id_codes
from model.relations.features.pairs import Floats, Ints, PairBatch
from model.relations.features.polarity import polarity_measures
from model.relations.features.statements import Statements
from model.relations.weights import Linear, softmax


@dataclass(frozen=True, slots=True)
class CueBlock:
    """Cues, and which rows each example has. A row's cues are worth one together, as a vector's length."""

    cues: Cues
    rows: tuple[Ints, ...]


@dataclass(frozen=True, slots=True)
class Examples:
    """What a linear model is given, by the name of each part."""

    blocks: Mapping[str, CueBlock]
    measures: Mapping[str, Floats]
    size: int


class PairInputs:
    """`stacked` holds the probabilities that earlier families give each pair. `wording` is a family's."""

    def __init__(
        self, batch: PairBatch, stacked: Floats | None = None, wording: Linear | None = None
    ) -> None:
        self.batch, self.wording = batch, wording
        self.stacked = np.zeros((len(batch), 0), np.float32) if stacked is None else stacked
        self.rivals, self.narrower = measures.Rivals(batch), measures.narrower_concepts(batch)
        self.mention_pairs, self.statements = cues.nearest_mention_pairs(batch), Statements(batch)

    @cached_property
    def of_mention_pairs(self) -> Examples:
        each = (np.arange(len(self.mention_pairs)),)
        blocks = {
            "words": CueBlock(cues.mention_pair_cues(self.batch, self.mention_pairs), each),
            "clauses": CueBlock(self.statements.cues(self.mention_pairs), each),
        }
        return Examples(blocks, {}, len(self.mention_pairs))

    @cached_property
    def of_pairs(self) -> Examples:
        batch, each = self.batch, np.arange(len(self.batch))
        first, second = batch.first, batch.second
        ids, concepts = id_codes(batch), cues.concept_cues(batch)
        join = mixed(batch.label_codes[first], batch.label_codes[second]) >> 24
        ends = np.concatenate([first, second])
        in_join, places = concepts.crossed(ends, np.tile(join, 2) ^ batch.label_codes[ends])
        owners = batch.pair_of[self.mention_pairs]
        pair = mixed(60, np.minimum(ids[first], ids[second]), np.maximum(ids[first], ids[second]))
        blocks = {
            name: CueBlock(block.cues.joined(owners, len(batch)), (each,))
            for name, block in self.of_mention_pairs.blocks.items()
        } | {
            "concepts": CueBlock(concepts, (first, second)),
            "concepts in join": CueBlock(in_join, tuple(places.reshape(2, -1))),
            "join": CueBlock(Cues.of([(each, mixed(61, join))], len(batch)), (each,)),
            "pair": CueBlock(Cues.of([(each, pair)], len(batch)), (each,)),
        }
        topic, places = cues.document_cues(batch).crossed(batch.stretch_of[first], join)
        dense = {
            "measures": measures.pair_measures(batch, self.rivals, self.narrower),
            "polarity": polarity_measures(batch, self.mention_pairs),
            "statements": self.statements.measures,
            "stacked": self.stacked,
        }
        read = Examples(blocks | {"topic": CueBlock(topic, (places,))}, dense, len(batch))
        return replace(read, measures=dense | {"wording": self._effects(read)})

    def _effects(self, read: Examples) -> Floats:
        """How likely each effect is by the wording, for the pairs that share a sentence."""
        if self.wording is None:
            return np.zeros((read.size, 0), np.float32)
        logits = self.wording.logits(read)
        shares, which = softmax(logits), softmax(logits[:, 1:])
        odds = np.log(1.0001 - shares[:, 0]) - np.log(shares[:, 0] + 0.0001)
        effects = np.column_stack([odds, shares[:, 1:], which, logits[:, 1] - logits[:, 2]])
        return np.where(self.batch.apart[self.batch.nearest, None] == 0, effects, 0)
