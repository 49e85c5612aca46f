"""Training a tagger from nothing, or updating one."""

import hashlib
import os
import threading
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from corpora import score
from corpora.document import Document
from corpora.progress import Progress, silent
from corpora.text.overlap_scheme import count_lost
from corpora.vocabularies.dictionary import Dictionary
from model.card import Card, starter_version
from model.inputs.spellings import Spellings
from model.linking import Vocabulary, learn_links
from model.network.branch import Branch
from model.network.runtime import choose_device
from model.recipes.recipe import Recipe
from model.relations import learn_relations
from model.tagger import Tagger
from model.training import assembly, branch_plan, sources
from model.training.branch_training import BranchTraining
from model.training.head_start import head_start
from model.training.noise import Noise
from model.training.sources import CORRECTIONS, Example
from model.vectors import Vectors

# torch has one random generator for the whole process.
_ONE_AT_A_TIME = threading.Lock()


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
    recipe = Recipe.load(recipe) if isinstance(recipe, str) else recipe
    if parent:
        recipe, language = branch_plan.update_recipe(parent.recipe, recipe), parent.card.language
    named = documents if isinstance(documents, Mapping) else {"documents": documents}
    by_source, corrections = {name: list(source) for name, source in named.items()}, list(corrections)
    collected = sources.collect(by_source | {CORRECTIONS: corrections}, exclude)
    known = parent.card.trained_on if parent else None
    base = parent.branches[0] if parent else None
    if not (parent or vectors):
        recipe, base = head_start(recipe, collected, language)
    plan = branch_plan.make(recipe, collected, parent, language, seed)
    pretrained = [] if base else assembly.choose_vectors(recipe, vectors, language)
    chosen_device = choose_device(device)
    held = sources.hold_out(plan.candidates_to_hold, recipe, seen=known or ())
    spellings = base.features.spellings if base else None
    if recipe.fold_text and not base:
        spellings = Spellings.of(sourced.document.text for sourced in plan.documents)
    examples = []
    for done, sourced in enumerate(plan.documents, start=1):
        examples.append(Example.of(sourced, recipe, language, spellings))
        progress("Reading documents", done, len(plan.documents))
    altered = []
    if recipe.noise and not parent:
        noise = Noise(dictionaries if recipe.dictionary else (), spellings or Spellings(), seed)
        altered = [
            Example.of(copy, recipe, language, spellings) for copy in noise.copies(examples, recipe.noise)
        ]
    card = Card(
        id="",
        labels=plan.labels,
        language=language,
        recipe=recipe.name,
        seed=seed,
        parent=parent.card.id if parent else None,
        exclusive=tuple(sorted(sources.exclusive_pairs(collected, parent.card.exclusive if parent else ()))),
    )

    def judge(branch: Branch, unseen: Sequence[Example]) -> dict[str, Any]:
        labels = plan.labels_of(branch.labels)
        gold = [replace(example.sourced.document, id=str(number)) for number, example in enumerate(unseen)]
        tagger = Tagger(recipe, replace(card, labels=labels), [branch])
        predicted = [found.document for found in tagger.tag(gold, [example.tokenized for example in unseen])]
        scores = score(gold, predicted, labels=labels).to_json()
        return {"exact": scores["exact"], "partial": scores["partial"]}

    branches, trainings = [], []
    with _ONE_AT_A_TIME, torch.random.fork_rng():
        torch.manual_seed(seed % 2**63)
        for number, (origin, heads) in enumerate(plan.trained, start=1):
            usable = [example for example in examples if any(map(example.sourced.annotates, heads))]
            if start := origin or base:
                branch = assembly.grown_branch(start, recipe, heads, usable, dictionaries)
            else:
                branch = assembly.new_branch(recipe, heads, usable, dictionaries, pretrained, spellings)
            branch.network.to(chosen_device)
            file = Path(checkpoint) / f"branch-{number}.safetensors" if checkpoint else None
            training = BranchTraining(
                branch=branch,
                examples=usable,
                altered=altered,
                held=held,
                known=known,
                branches=len(plan.trained),
                seed=seed,
                judge=judge,
                progress=progress,
                checkpoint=file,
            )
            branches.append(training.run())
            trainings.append(training)
        branches[:0] = [assembly.grown_branch(origin, recipe, heads) for origin, heads in plan.kept]

    learned = [sourced for sourced in plan.documents if recipe.dev != "select" or sourced.hash not in held]
    related = parent.relations if parent else None
    if relations and recipe.linking:
        unused = {*exclude, *(held if recipe.dev == "select" else ())}
        related = learn_relations(
            related, sources=by_source, corrections=corrections, exclude=unused, seed=seed, progress=progress
        )
    weights = [*(branch.weights() for branch in branches), related.digest.encode() if related else b""]
    card = replace(
        card,
        id=hashlib.sha256(b"".join(weights)).hexdigest()[:16],
        scores=trainings[0].scores if trainings else {},
        history=tuple(trainings[0].history) if trainings else (),
        data=_data(recipe, plan.documents, held, dictionaries, pretrained)
        | ({"started_from": starter_version()} if base and not parent else {}),
        trained_on=frozenset(sourced.hash for sourced in learned).union(known or ()),
    )
    linker = None
    if recipe.linking:
        linker = learn_links(
            parent.linker if parent else None,
            labels=plan.labels,
            documents=[sourced.document for sourced in collected if sourced.source != CORRECTIONS],
            corrections=[sourced.document for sourced in collected if sourced.source == CORRECTIONS],
            dictionaries=dictionaries,
            vocabularies=vocabularies,
        )
    return Tagger(recipe, card, branches, linker, related)


def _data(
    recipe: Recipe,
    collected: Sequence[sources.SourcedDocument],
    held: Collection[str],
    dictionaries: Sequence[Dictionary],
    vectors: Sequence[Vectors],
) -> dict[str, Any]:
    data = {
        "sources": sources.describe(collected),
        "held_out": len(held),
        "dictionaries": [
            dictionary.name for dictionary in dictionaries if recipe.dictionary or recipe.linking
        ],
        "vectors": {table.name: table.origin for table in vectors},
    }
    if recipe.scheme == "bioes-v":
        data["spans_not_expressible"] = dict(count_lost(sourced.document for sourced in collected))
    return data
