"""Where a concept lies in the shipped vocabularies."""

from functools import lru_cache

import numpy as np

from model.relations.features.pairs import Ints, PairBatch
from model.relations.features.words import code
from model.vocabularies.shipped import shipped_vocabularies
from model.vocabularies.vocabulary import Vocabulary


def id_codes(batch: PairBatch) -> Ints:
    """The `code` of each concept's id."""
    return np.array([code(_current(concept.id, concept.label)) for concept in batch.concepts], np.int64)


@lru_cache(maxsize=50_000)
def ancestor_codes(id: str, label: str) -> frozenset[int]:
    """The `code` of each concept above this one."""
    vocabularies = _mesh(id, label)
    above: set[str] = set()
    level = {_current(id, label)}
    while level := {parent for v in vocabularies for child in level for parent in v.parents(child)} - above:
        above |= level
    return frozenset(map(code, above))


@lru_cache(maxsize=50_000)
def _current(id: str, label: str) -> str:
    """The corpora give some concepts ids that MeSH has since retired."""
    return next(filter(None, (vocabulary.successor(id) for vocabulary in _mesh(id, label))), id)


def _mesh(id: str, label: str) -> tuple[Vocabulary, ...]:
    return shipped_vocabularies().get(label, ()) if id.startswith("MESH:") else ()
