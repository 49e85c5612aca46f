"""Starting a model for labels of one's own from the starter's network, which has learned to read the field."""

from collections.abc import Sequence
from dataclasses import replace

from corpora.labels import standard_label
from model.card import STARTER, Card
from model.recipes.recipe import Recipe
from model.spans.branch import Branch
from model.spans.finder import SpanFinder
from model.spans.training.branch_plan import TRAINING_SETTINGS
from model.spans.training.sources import SourcedDocument, marked_labels

# What a recipe may change and still fit the starter's network.
_FREE_SETTINGS = (*TRAINING_SETTINGS, "epochs", "update_epochs", "labels", "linking", "negation_rules", "dev")


def head_start(
    recipe: Recipe, documents: Sequence[SourcedDocument], language: str
) -> tuple[Recipe, Branch | None]:
    """The recipe to train by, and the starter's branch if the run is to start from it.

    A run for any of the starter's own labels starts from nothing, so that it has seen no marks but those given.
    """
    own = {name: getattr(recipe, name) for name in _FREE_SETTINGS}
    if not recipe.starter_network or language != "en" or recipe != replace(Recipe.load("default"), **own):
        return recipe, None
    known = {label.casefold() for label in Card.read(STARTER).labels}
    if any(standard_label(label).casefold() in known for label in marked_labels(documents)):
        return recipe, None
    Card.read(STARTER, verify=True)
    starter = SpanFinder.load(STARTER, device="cpu")
    return replace(starter.recipe, starter_network=True, **own), starter.branches[0]
