"""One training of the span finder, from its documents to its card."""

import hashlib
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import safetensors.numpy
import torch

from corpora import score
from corpora.text.overlap_scheme import count_lost
from model.card import Card, starter_version
from model.component import TrainingData
from model.inputs.spellings import Spellings
from model.network.runtime import choose_device
from model.spans.branch import Branch
from model.spans.finder import SpanFinder
from model.spans.training import assembly, branch_plan, head_start, sources
from model.spans.training.branch_training import BranchTraining
from model.spans.training.noise import Noise
from model.spans.training.sources import CORRECTIONS, Example, SourcedDocument

# torch has one random generator for the whole process.
_ONE_AT_A_TIME = threading.Lock()


def fit(parent: SpanFinder | None, data: TrainingData) -> SpanFinder:
    recipe = branch_plan.update_recipe(parent.recipe, data.recipe) if parent else data.recipe
    language, seed, dictionaries = data.language, data.seed, data.dictionaries
    collected = sources.collect({**data.sources, CORRECTIONS: data.corrections}, data.exclude)
    known = parent.card.trained_on if parent else None
    base = parent.branches[0] if parent else None
    if not (parent or data.vectors):
        recipe, base = branch_plan.first_start(recipe, collected, language)
    plan = branch_plan.make(recipe, collected, parent, language, seed)
    pretrained = [] if base else assembly.choose_vectors(recipe, data.vectors, language)
    device = choose_device(data.device)
    held = sources.hold_out(plan.candidates_to_hold, recipe, seen=known or ())
    spellings = base.features.spellings if base else None
    if recipe.fold_text and not base:
        spellings = Spellings.of(sourced.document.text for sourced in plan.documents)
    examples = []
    for done, sourced in enumerate(plan.documents, start=1):
        examples.append(Example.of(sourced, recipe, language, spellings))
        data.progress("Reading documents", done, len(plan.documents))
    copies: Iterable[SourcedDocument] = ()
    if recipe.noise and not parent and not all(example.is_correction for example in examples):
        noise = Noise(dictionaries if recipe.dictionary else (), spellings or Spellings(), seed)
        copies = noise.copies(examples, recipe.noise)
    altered = [Example.of(copy, recipe, language, spellings) for copy in copies]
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
        finder = SpanFinder(recipe, replace(card, labels=labels), (branch,))
        found = finder.network().tag(gold, [example.tokenized for example in unseen])
        predicted = [each.document for each in finder.by_rules(found)]
        scores = score(gold, predicted, labels=labels).to_json()
        return {"exact": scores["exact"], "partial": scores["partial"]}

    branches, trainings = [], []
    with _ONE_AT_A_TIME, torch.random.fork_rng():
        torch.manual_seed(seed % 2**63)
        for number, (origin, heads) in enumerate(plan.trained, start=1):
            usable = [example for example in examples if any(map(example.sourced.annotates, heads))]
            start = origin or base
            if start and set(heads).isdisjoint(start.weights.heads) and head_start.suits(start):
                start = head_start.for_heads(heads, usable)
            if start:
                branch = assembly.grown_branch(start, recipe, heads, usable, dictionaries)
            else:
                branch = assembly.new_branch(recipe, heads, usable, dictionaries, pretrained, spellings)
            file = Path(data.checkpoint, f"branch-{number}.pt") if data.checkpoint else None
            training = BranchTraining(
                branch=replace(branch, weights=replace(branch.weights, device=device)),
                examples=usable,
                altered=altered,
                held=held,
                known=known,
                branches=len(plan.trained),
                seed=seed,
                judge=judge,
                progress=data.progress,
                checkpoint=file,
            )
            branches.append(training.run())
            trainings.append(training)
        branches[:0] = [assembly.grown_branch(origin, recipe, heads) for origin, heads in plan.kept]

    withheld = held if recipe.dev == "select" else frozenset()
    described: dict[str, Any] = {
        "sources": sources.describe(plan.documents),
        "held_out": len(held),
        "dictionaries": [each.name for each in dictionaries if recipe.dictionary or recipe.linking],
        "vectors": {table.name: table.origin for table in pretrained},
    }
    if recipe.scheme == "bioes-v":
        described["spans_not_expressible"] = dict(count_lost(each.document for each in plan.documents))
    if base and not parent:
        described["started_from"] = starter_version()
    weights = b"".join(safetensors.numpy.save(branch.weights.stored()) for branch in branches)
    card = replace(
        card,
        id=hashlib.sha256(weights).hexdigest()[:16],
        scores=trainings[0].scores,
        history=tuple(trainings[0].best.history),
        data=described,
        trained_on=(frozenset(sourced.hash for sourced in plan.documents) - withheld).union(known or ()),
    )
    return SpanFinder(recipe, card, tuple(branches), withheld)
