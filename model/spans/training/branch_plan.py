"""Deciding what a run trains: which heads, starting from which branch, on which documents."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from corpora.errors import UserError
from corpora.labels import standard_label
from corpora.text.overlap_scheme import GAP
from model.card import STARTER, Card
from model.network.batch import Head
from model.pipeline import Prediction
from model.recipes.recipe import Recipe
from model.rules import negation
from model.spans.branch import Branch
from model.spans.finder import SpanFinder
from model.spans.training import head_start
from model.spans.training.papers import joint_head
from model.spans.training.sources import CORRECTIONS, SourcedDocument, marked_labels

_REPLAYED_DOCUMENTS = 500
_FEW_CORRECTIONS = 100  # Documents, from which a new label is soon learned anew.
_SETTLED_ERRORS = 0.02  # For each span of the corrections.
_RULED = (negation.NEGATION, negation.SCOPE)
_TRAINING_SETTINGS = (
    *("name", "batch_size", "learning_rate", "decay", "dropout", "word_dropout", "feature_dropout"),
    *("averaging", "bfloat16", "held_out", "patience"),
)
# What a recipe may change and still fit the starter's network.
_FREE_SETTINGS = (
    *_TRAINING_SETTINGS,
    "epochs",
    "update_epochs",
    "labels",
    "linking",
    "negation_rules",
    "dev",
)


@dataclass(frozen=True, slots=True)
class BranchPlan:
    """`trained` pairs the heads of each new branch with the branch that it starts from, if any.

    `kept` are a parent's heads of which the run has nothing new to say. They stay on the weights they had, since
    training shared layers for other labels would wear them down. For that reason too, new labels get a branch
    of their own, which starts as a copy of the first.
    """

    documents: Sequence[SourcedDocument]
    candidates_to_hold: Sequence[SourcedDocument]
    trained: Sequence[tuple[Branch | None, Sequence[Head]]]
    kept: Sequence[tuple[Branch, Sequence[Head]]]
    by_rule: tuple[str, ...]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.labels_of(
            {label for _, heads in (*self.kept, *self.trained) for head in heads for label in head}
        )

    def labels_of(self, learned: Collection[str]) -> tuple[str, ...]:
        """The labels that heads with these labels offer, together with the rules."""
        return tuple(sorted({*learned, *(self.by_rule if negation.DISABILITY in learned else ())} - {GAP}))


def make(
    recipe: Recipe, documents: Sequence[SourcedDocument], parent: SpanFinder | None, language: str, seed: int
) -> BranchPlan:
    branches = _lasting(parent, documents) if parent else ()
    old = {label for branch in branches for label in branch.labels}
    corrections = [sourced for sourced in documents if sourced.source == CORRECTIONS]
    marked = marked_labels(documents)
    new = {label for label in marked - old if label in recipe.labels or not recipe.labels}
    by_rule: tuple[str, ...] = ()
    if recipe.negation_rules and language in negation.LANGUAGES and negation.DISABILITY in old | new:
        offered = set(parent.card.labels if parent else ()).union(*(sourced.labels for sourced in documents))
        by_rule = tuple(label for label in _RULED if label in offered - old)
        new -= set(by_rule)
    if not documents:
        raise UserError(
            "There is nothing to train on: every document is blank, unannotated, or in a test split."
        )
    if not old | new:
        wanted = (
            f" of {' or '.join(recipe.labels)}, which the recipe {recipe.name} is for"
            if recipe.labels
            else ""
        )
        found = f" They mark {', '.join(sorted(marked))}; name those with --set labels=A,B." if marked else ""
        raise UserError(f"The training documents have no span{wanted}.{found}")
    added: list[Head] = [(label,) for label in sorted(new)]
    if recipe.heads == "joint" and new:
        added = [joint_head(recipe, sorted(new), documents)]
    if not parent:
        usable = [sourced for sourced in documents if any(map(sourced.annotates, added))]
        return BranchPlan(usable, usable, [(None, added)], [], by_rule)

    taught = {
        branch: [h for h in branch.weights.heads if any(e.annotates(h) for e in corrections or documents)]
        for branch in branches
    }
    if corrections and sum(map(bool, (*taught.values(), added))) > 1:
        # Where curators let the suggestions stand, a branch would only learn its own mistakes.
        unsettled = {
            b: some for b, some in taught.items() if some and not _is_settled(parent, some, corrections)
        }
        taught = unsettled if unsettled or added else taught
    trained = [(branch, some) for branch, some in (*taught.items(), (branches[0], added)) if some]
    kept = [
        (branch, others)
        for branch in branches
        if (others := [head for head in branch.weights.heads if head not in taught.get(branch, ())])
    ]
    heads = [head for _, some in trained for head in some]
    if not heads:
        raise UserError(
            f"No document annotates all of {' or '.join('+'.join(h) for b in branches for h in b.weights.heads)}, "
            "and none marks a new label that the recipe takes, so an update has nothing to learn."
        )
    usable = [sourced for sourced in documents if any(map(sourced.annotates, heads))]
    lead = [
        e
        for e in usable
        if (e.source == CORRECTIONS if corrections else e.hash not in parent.card.trained_on)
    ]
    leading = set(map(id, lead))
    rest = [sourced for sourced in usable if id(sourced) not in leading]
    replayed = random.Random(seed).sample(rest, min(len(rest), _REPLAYED_DOCUMENTS))
    return BranchPlan(lead + replayed, lead, trained, kept, by_rule)


def _lasting(parent: SpanFinder, documents: Sequence[SourcedDocument]) -> Sequence[Branch]:
    """The parent's branches, less those that learned only from a few corrections that are all given again.

    Their labels start over together, so that each does not keep a branch for having been marked later than the last.
    """
    first, *others = parent.branches
    corrections = [sourced for sourced in documents if sourced.source == CORRECTIONS]
    if not (others and len(corrections) <= _FEW_CORRECTIONS and head_start.suits(first)):
        return parent.branches
    if parent.card.trained_on - Card.read(STARTER).trained_on - {sourced.hash for sourced in documents}:
        return parent.branches
    marked = marked_labels(corrections)
    return first, *(branch for branch in others if branch.experience or not marked.issuperset(branch.labels))


def _is_settled(parent: SpanFinder, heads: Sequence[Head], corrections: Sequence[SourcedDocument]) -> bool:
    """Whether the parent already marks these labels as the corrections do, in the new ones and in all."""
    labels = {label for head in heads for label in head} - {GAP}
    fresh = [sourced for sourced in corrections if sourced.hash not in parent.card.trained_on]
    older = [sourced for sourced in corrections if sourced.hash in parent.card.trained_on]
    wrong = marked = 0
    for documents in (fresh, older):
        predicted = parent.network(labels)(Prediction(sourced.document) for sourced in documents)
        for sourced, found in zip(documents, predicted, strict=True):
            theirs, ours = (
                {(s.start, s.end, s.label) for s in document.spans if s.label in labels & sourced.labels}
                for document in (sourced.document, found.document)
            )
            wrong, marked = wrong + len(theirs ^ ours), marked + len(theirs)
        if wrong > _SETTLED_ERRORS * marked:
            return False
    return True


def update_recipe(parent: Recipe, asked: Recipe) -> Recipe:
    """The parent's network, with the training settings asked for as far as they suit it."""
    recipe = replace(parent, epochs=asked.epochs, update_epochs=asked.update_epochs)
    if parent.name not in (asked.name, "starter"):
        return recipe
    settings = {name: getattr(asked, name) for name in _TRAINING_SETTINGS}
    return replace(
        recipe, dictionary=parent.dictionary or (asked.dictionary and parent.feature_size > 0), **settings
    )


def first_start(
    recipe: Recipe, documents: Sequence[SourcedDocument], language: str
) -> tuple[Recipe, Branch | None]:
    """The recipe for a model with no parent, and the starter's branch if it is to start from that.

    A run for any of the starter's own labels starts from nothing, so that it has seen no marks but those given.
    """
    own = {name: getattr(recipe, name) for name in _FREE_SETTINGS}
    if not recipe.starter_network or language != "en" or recipe != replace(Recipe.load("default"), **own):
        return recipe, None
    known = {label.casefold() for label in Card.read(STARTER, verify=True).labels}
    if any(standard_label(label).casefold() in known for label in marked_labels(documents)):
        return recipe, None
    starter = SpanFinder.load(STARTER, device="cpu")
    return replace(starter.recipe, starter_network=True, **own), starter.branches[0]
