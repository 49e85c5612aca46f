"""All that is read from a batch of pairs, each part when it is first needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from model.relations.features import cues, measures
from model.relations.features.cues import Cues, mixed
from model.relations.features.hierarchy import id_codes
from model.relations.features.pairs import Floats, Ints, PairBatch
from model.relations.features.polarity import polarity_measures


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
    """`stacked` holds the probabilities that earlier families give each pair."""

    def __init__(self, batch: PairBatch, stacked: Floats | None = None) -> None:
        self.batch = batch
        self.stacked = np.zeros((len(batch), 0), np.float32) if stacked is None else stacked
        self.rivals, self.narrower = measures.Rivals(batch), measures.narrower_concepts(batch)
        self.mention_pairs = cues.nearest_mention_pairs(batch)

    @cached_property
    def of_mention_pairs(self) -> Examples:
        block = CueBlock(
            cues.mention_pair_cues(self.batch, self.mention_pairs), (np.arange(len(self.mention_pairs)),)
        )
        return Examples({"words": block}, {}, len(self.mention_pairs))

    @cached_property
    def of_pairs(self) -> Examples:
        batch, each = self.batch, np.arange(len(self.batch))
        first, second = batch.first, batch.second
        ids, concepts = id_codes(batch), cues.concept_cues(batch)
        join = mixed(batch.label_codes[first], batch.label_codes[second]) >> 24
        ends = np.concatenate([first, second])
        in_join, places = concepts.crossed(ends, np.tile(join, 2) ^ batch.label_codes[ends])
        words = self.of_mention_pairs.blocks["words"].cues.joined(
            batch.pair_of[self.mention_pairs], len(batch)
        )
        pair = mixed(60, np.minimum(ids[first], ids[second]), np.maximum(ids[first], ids[second]))
        blocks = {
            "words": CueBlock(words, (each,)),
            "concepts": CueBlock(concepts, (first, second)),
            "concepts in join": CueBlock(in_join, tuple(places.reshape(2, -1))),
            "join": CueBlock(Cues.of([(each, mixed(61, join))], len(batch)), (each,)),
            "pair": CueBlock(Cues.of([(each, pair)], len(batch)), (each,)),
        }
        topic, places = cues.document_cues(batch).crossed(batch.document_of[first], join)
        dense = {
            "measures": measures.pair_measures(batch, self.rivals, self.narrower),
            "polarity": polarity_measures(batch, self.mention_pairs),
            "stacked": self.stacked,
        }
        return Examples(blocks | {"topic": CueBlock(topic, (places,))}, dense, len(batch))
