"""Training a tagger from nothing, or updating one."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from corpora.document import Document, text_hash
from model.choices import ChoiceModel
from model.component import TrainingData
from model.recipes.recipe import Recipe
from model.spans.finder import SpanFinder
from model.tagger import KINDS, Tagger


def train(
    documents: Iterable[Document] | Mapping[str, Iterable[Document]],
    *,
    recipe: Recipe | str = "default",
    corrections: Iterable[Document] = (),
    parent: Tagger | None = None,
    **options: Any,
) -> Tagger:
    """Train on `documents`, given by source corpus or as one source, and on one project's `corrections`.

    A document trains the heads of its `labels` or, without them, of all the labels that its source shows. No
    text of a test split is used. The model follows the corrections' guidelines where they differ from the
    corpora's. The `options` are the other fields of `TrainingData`.

    With a `parent` this is an update: it keeps the parent's language and network, learns the corrections, and
    replays a sample of the documents.
    """
    named = documents if isinstance(documents, Mapping) else {"documents": documents}
    sources = {name: list(source) for name, source in named.items()}
    recipe = Recipe.load(recipe) if isinstance(recipe, str) else recipe
    options |= {"language": parent.card.language} if parent else {}
    data = TrainingData(recipe=recipe, sources=sources, corrections=list(corrections), **options)
    spans = SpanFinder.fit(parent.spans if parent else None, data)
    data, old = replace(data, recipe=spans.recipe, spans=spans), parent.components if parent else {}
    others = [fitted for name, kind in KINDS.items() if (fitted := kind.fit(old.get(name), data))]
    digest = hashlib.sha256("".join([spans.card.id, *(other.digest for other in others)]).encode())
    return Tagger(replace(spans, card=replace(spans.card, id=digest.hexdigest()[:16])), *others)


def train_choices(parent: Tagger, corrections: Iterable[Document]) -> Tagger:
    """The parent with the choices that these documents teach. Nothing else is trained, so it needs no torch."""
    old = parent.card
    data = TrainingData(
        recipe=parent.recipe, sources={}, corrections=list(corrections), language=old.language
    )
    choices = ChoiceModel.fit(parent.choices, data) or ChoiceModel()
    id = hashlib.sha256((old.id + choices.digest).encode()).hexdigest()[:16]
    seen = old.trained_on | {text_hash(document.text) for document in data.corrections}
    card = replace(parent.spans.card, id=id, parent=old.id, trained_on=seen)
    return Tagger(replace(parent.spans, card=card), *parent.components.values(), choices)
