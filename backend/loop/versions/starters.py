"""The starter. Only the one in the wheel exists, and it stands in for those of other releases."""

from functools import cache

from backend.domain.learning.versions import ModelVersion, is_starter
from model import card
from model.card import starter_version


@cache
def starter_card() -> card.Card:
    return card.Card.read(card.STARTER)


def starter() -> ModelVersion:
    found = starter_card()
    return ModelVersion(starter_version(), None, None, found.language, found.recipe, found.labels)


def present_name(version: str) -> str:
    return starter_version() if is_starter(version) else version
