"""The vocabularies that come with the starter."""

from collections.abc import Mapping
from functools import cache

from model.card import STARTER, STARTER_VOCABULARIES, Card
from model.vocabularies.vocabulary import Vocabulary, vocabulary_file


@cache
def shipped_vocabularies() -> Mapping[str, tuple[Vocabulary, ...]]:
    return {
        label: tuple(Vocabulary.open(STARTER_VOCABULARIES / vocabulary_file(hash)) for hash in hashes)
        for label, hashes in Card.read(STARTER).vocabularies.items()
    }
