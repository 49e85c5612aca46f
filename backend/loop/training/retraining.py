"""Retraining a project's model on its corrections and linked corpora."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from backend.domain.projects import Project
from backend.domain.runs import RunKind
from backend.domain.versions import NO_MODEL, Decision
from backend.library.corpora import held_out_hashes
from backend.library.vectors import load_vectors
from backend.loop.corrections.gold import distinct_gold, is_held_out
from backend.loop.labels import relabelled
from backend.loop.memory.term_memory import Memory, sum_terms
from backend.loop.projects import reload
from backend.loop.suggesters.pipeline import Policy
from backend.loop.training import gate
from backend.loop.training.sources import (
    LinkedSources,
    check_links,
    corpus_documents,
    dictionary_entries,
    linked,
)
from backend.loop.versions import lifecycle
from backend.loop.versions.models import Models, Served, serving_version
from backend.store import Store, projects, registry, runs, tasks, terms
from corpora import Document
from corpora.errors import UserError
from corpora.progress import Progress, silent
from model.recipes.recipe import Recipe

if TYPE_CHECKING:
    from model import Tagger


@dataclass(frozen=True, slots=True)
class Choices:
    """What one training does otherwise than its project's settings say."""

    kind: RunKind | None = None
    recipe: str | None = None
    overrides: Mapping[str, str] = field(default_factory=dict)
    vectors: Sequence[str] = ()
    seed: int = 0


@dataclass(frozen=True, slots=True)
class TrainingOutcome:
    outcome: Literal["promoted", "rejected", "not-due", "busy", "failed"]
    detail: str
    version: str | None = None
    kind: str | None = None
    figures: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Gold:
    corrections: list[Document]
    held_out: list[Document]
    barred: frozenset[str]
    memory: Memory


def retrain(
    store: Store,
    project: Project,
    run_id: int,
    kind: RunKind,
    choices: Choices,
    *,
    progress: Progress = silent,
) -> TrainingOutcome:
    """Train a candidate, put it to the gate, and close the run. The caller holds the project's lease."""
    models = Models(store)
    serving = models.serve(project)
    check_links(store, project.settings)
    sources = linked(store, project, serving.tagger.labels if serving.tagger else ())
    gold = _gold(store, project)
    if not gold.corrections and (kind == "update" or not sources.corpora):
        return _close(store, run_id, TrainingOutcome("not-due", _nothing_to_learn(gold, sources)))
    parent = _parent(store, project, kind, serving, sources, choices)
    tagger = _train(store, project, models, parent, sources, gold, choices, progress)
    progress("Checking the candidate", 0, None)
    version = lifecycle.register(store, tagger, project=project, parent=parent)
    # The settings may have changed, or a model been promoted by hand, while this one trained.
    project = reload(store, project.id)
    serving = models.serve(project)
    candidate = Served(Policy.of(project.labels, project.settings, version, tagger.labels), tagger)
    found = gate.judge(
        serving, candidate, held_out=gold.held_out, corrections=gold.corrections, memory=gold.memory
    )
    action: Literal["promoted", "rejected"] = "promoted" if found.passed else "rejected"
    with store.write() as session:
        if not runs.finish(session, run_id, action, found.reason, version=version):
            raise UserError("This training was given up for dead while it ran, and another has taken over.")
        previous = serving_version(session, project)
        lifecycle.decide(session, project, Decision(action, version, previous, found.reason, found.figures))
        if kind == "full" or not project.trained_inputs or not sources.differ_from(project.trained_inputs):
            projects.change(session, project.id, trained_inputs=sources.digests)
    lifecycle.prune(store)
    return TrainingOutcome(action, found.reason, version, kind, found.figures)


def _gold(store: Store, project: Project) -> _Gold:
    gold = {text: work.document for text, work in distinct_gold(store, project).items() if work.document}
    tests = held_out_hashes(store)
    with store.read() as session:
        hashes = tasks.text_hashes(session, project.id)
        hidden = {task for task, text in hashes if is_held_out(text)}
        lessons = (
            lesson.term for lesson in terms.lessons(session, project.id) if lesson.task_id not in hidden
        )
        memory = Memory(sum_terms((), plus=lessons))
    return _Gold(
        corrections=[d for text, d in gold.items() if not is_held_out(text) and text not in tests],
        held_out=[document for text, document in gold.items() if is_held_out(text)],
        # A linked corpus may have the same text as a task that is held out, annotated or not.
        barred=tests | {text for _, text in hashes if is_held_out(text)},
        memory=memory,
    )


def _nothing_to_learn(gold: _Gold, sources: LinkedSources) -> str:
    reason = "There is no correction to train on yet"
    if gold.held_out:
        reason += f"; the {len(gold.held_out)} stored are held out for the gate"
    advice = "--full trains on the linked corpora alone" if sources.corpora else "no corpus is linked"
    return f"{reason}. Texts of a corpus's test split are never trained on, and {advice}."


def _parent(
    store: Store, project: Project, kind: RunKind, serving: Served, sources: LinkedSources, choices: Choices
) -> str | None:
    """With no corpus, a full retraining starts over from the project's first model, not from nothing."""
    if kind == "update":
        return None if serving.policy.version == NO_MODEL else serving.policy.version
    if sources.corpora:
        return None
    with store.read() as session:
        first = next(iter(registry.lineage(session, project.id)), NO_MODEL)
        model = registry.find(session, first)
    same_recipe = (choices.recipe or project.settings.recipe) == (model.recipe if model else "default")
    return first if first != NO_MODEL and same_recipe and not project.settings.vectors else None


def _train(
    store: Store,
    project: Project,
    models: Models,
    parent: str | None,
    sources: LinkedSources,
    gold: _Gold,
    choices: Choices,
    progress: Progress,
) -> "Tagger":
    from model import train

    settings = project.settings
    recipe = Recipe.load(
        choices.recipe or settings.recipe, overrides={**settings.overrides, **choices.overrides}
    )
    progress("Reading the corpora", 0, None)
    documents = corpus_documents(store, sources, parent_labels=sources.known if parent else None)
    serving = models.serve(project)
    if parent is None and serving.tagger:
        missing = [head for head in serving.policy.asked if head not in sources.corpus_heads]
        documents = {name: _labelled(found, serving.tagger, missing) for name, found in documents.items()}
    return train(
        documents,
        recipe=recipe,
        corrections=[replace(relabelled(d, sources.heads), split=None) for d in gold.corrections],
        parent=models.open(parent) if parent else None,
        dictionaries=dictionary_entries(store, sources),
        vectors=[load_vectors(store, name) for name in choices.vectors or settings.vectors],
        exclude=gold.barred,
        language=settings.language,
        seed=choices.seed,
        device=store.settings.device,
        progress=progress,
    )


def _labelled(documents: list[Document], tagger: "Tagger", labels: Sequence[str]) -> list[Document]:
    """Model-label the corpora for labels that none of them has, so that a fresh network does not lose those."""
    if not labels:
        return documents
    return [
        replace(d, spans=(*d.spans, *found.document.spans), labels=(*(d.labels or ()), *labels))
        for d, found in zip(documents, tagger.predict(documents, labels=labels), strict=True)
    ]


def _close(store: Store, run_id: int, outcome: TrainingOutcome) -> TrainingOutcome:
    with store.write() as session:
        runs.finish(session, run_id, outcome.outcome, outcome.detail)
    return outcome
