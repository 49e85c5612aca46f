"""Training a tagger from nothing, or updating one."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from corpora.document import Document
from corpora.progress import Progress, silent
from corpora.vocabularies.dictionary import Dictionary
from model.component import TrainingData
from model.recipes.recipe import Recipe
from model.spans.finder import SpanFinder
from model.tagger import KINDS, Tagger
from model.vectors import Vectors
from model.vocabularies import Vocabulary


def train(
    documents: Iterable[Document] | Mapping[str, Iterable[Document]],
    *,
    recipe: Recipe | str = "default",
    corrections: Iterable[Document] = (),
    parent: Tagger | None = None,
    dictionaries: Sequence[Dictionary] = (),
    vocabularies: Mapping[str, Sequence[Vocabulary]] | None = None,
    vectors: Sequence[Vectors] = (),
    relations: bool = True,
    exclude: Collection[str] = (),
    language: str = "en",
    seed: int = 0,
    device: str | None = None,
    progress: Progress = silent,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Tagger:
    """Train on `documents`, given by source corpus or as one source, and on one project's `corrections`.

    A document trains the heads of its `labels` or, without them, of all the labels that its source shows. No
    text of a test split is used, nor one whose `text_hash` is in `exclude`. The model follows the corrections'
    guidelines where they differ from the corpora's. `vocabularies` are indexes, by label, for the linker; without
    them the `dictionaries` are indexed.

    A recipe that links also learns the relations that the documents annotate, unless `relations` is False.

    With a `parent` this is an update: it keeps the parent's language and network, learns the corrections, and
    replays a sample of the documents. With a `checkpoint` folder, a run that was stopped goes on from its last
    whole epoch.
    """
    named = documents if isinstance(documents, Mapping) else {"documents": documents}
    data = TrainingData(
        recipe=Recipe.load(recipe) if isinstance(recipe, str) else recipe,
        sources={name: list(source) for name, source in named.items()},
        corrections=list(corrections),
        exclude=exclude,
        dictionaries=dictionaries,
        vocabularies=vocabularies,
        vectors=vectors,
        relations=relations,
        language=parent.card.language if parent else language,
        seed=seed,
        device=device,
        progress=progress,
        checkpoint=Path(checkpoint) if checkpoint else None,
    )
    spans = SpanFinder.fit(parent.spans if parent else None, data)
    data, old = replace(data, recipe=spans.recipe, spans=spans), parent.components if parent else {}
    others = [fitted for name, kind in KINDS.items() if (fitted := kind.fit(old.get(name), data))]
    digest = hashlib.sha256("".join([spans.card.id, *(other.digest for other in others)]).encode())
    return Tagger(replace(spans, card=replace(spans.card, id=digest.hexdigest()[:16])), *others)
