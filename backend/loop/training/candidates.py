"""Training a project's next model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from backend.domain.learning.runs import RunKind, TrainingOptions
from backend.domain.learning.versions import NO_MODEL, is_starter
from backend.domain.projects import Project
from backend.library.vectors import load_vectors
from backend.loop.labels import relabelled
from backend.loop.mending.rules import Guidelines
from backend.loop.suggesters.relations import relation_model
from backend.loop.training.sources import LinkedSources, corpus_documents, training_dictionaries
from backend.loop.training.training_set import TrainingSet
from backend.loop.versions.lineage import find_model, lineage
from backend.loop.versions.models import Models
from backend.store import Store
from backend.store.mending import guidelines
from corpora import Document
from corpora.progress import Progress
from model.card import starter_version
from model.recipes.recipe import Recipe

if TYPE_CHECKING:
    from model import Tagger


def choose_parent(
    store: Store,
    project: Project,
    kind: RunKind,
    serving: str,
    sources: LinkedSources,
    options: TrainingOptions,
) -> str | None:
    """With no corpus, a full retraining starts over from the project's first model, not from nothing."""
    if kind == "update":
        return None if serving == NO_MODEL else serving
    if sources.corpora or project.settings.vectors:
        return None
    with store.read() as session:
        first = find_model(session, next(iter(lineage(session, project.id)), NO_MODEL))
    if first is None:
        return None
    recipe = "default" if is_starter(first.version) else first.recipe
    return first.version if (options.recipe or project.settings.recipe) == recipe else None


def train_candidate(
    models: Models,
    project: Project,
    parent: str | None,
    sources: LinkedSources,
    gold: TrainingSet,
    options: TrainingOptions,
    progress: Progress,
) -> "Tagger":
    from model import train
    from model.relations import learn_relations
    from model.training import train_choices

    if not project.labels:  # The network is carried along untrained, for any labels that the config gains.
        return train_choices(models.open(parent or starter_version()), gold.taught)
    store, settings = models.store, project.settings
    recipe = Recipe.load(
        options.recipe or settings.recipe, overrides={**settings.overrides, **options.overrides}
    )
    progress("Reading the corpora", 0, None)
    documents = corpus_documents(store, sources, parent_labels=sources.known if parent else None)
    if parent is None and (serving := models.serve(project).tagger):
        missing = sorted(set(sources.heads.values()).intersection(sources.known) - sources.corpus_heads)
        documents = {name: _labelled(found, serving, missing) for name, found in documents.items()}
    documents = as_guided(store, project, sources, documents)
    dictionaries, vocabularies = training_dictionaries(
        store, sources.dictionaries, sources.head, named=settings.dictionaries
    )
    tagger = train(
        documents,
        recipe=recipe,
        corrections=gold.taught,
        parent=models.open(parent) if parent else None,
        dictionaries=dictionaries,
        vocabularies=vocabularies,
        vectors=[load_vectors(store, name) for name in options.vectors or settings.vectors],
        relations=False,
        exclude=gold.barred,
        language=settings.language,
        seed=options.seed,
        device=store.settings.device,
        progress=progress,
    )
    # Term memory has the corrected links, and takes one back as soon as its annotation does.
    tagger = tagger.with_linker(tagger.linker and tagger.linker.with_corrections({}))
    if not sources.relation_types:
        return tagger
    # Linked corpora may lack the project's types, so even a network that starts from nothing keeps the starter's.
    start = relation_model(tagger, sources.relation_types.values())
    relations = learn_relations(
        start,
        sources=documents,
        # With the ids that were carried over from other mentions, which `taught` lacks.
        corrections=[
            relabelled(replace(document, split=None), sources.heads, sources.relation_types)
            for document in gold.corrections
        ],
        exclude=gold.barred,
        language=settings.language,
        seed=options.seed,
        progress=progress,
    )
    return tagger.with_relations(relations)


def as_guided(
    store: Store, project: Project, sources: LinkedSources, corpora: dict[str, list[Document]]
) -> dict[str, list[Document]]:
    """The corpora as the project's guidelines would have them, or they would teach what was mended away."""
    with store.read() as session:
        standing = guidelines.standing(session, project.id)
    guide = Guidelines(replace(one, rule=one.rule.renamed(sources.heads)) for one in standing)
    return {name: list(map(guide.follow, found)) for name, found in corpora.items()}


def _labelled(documents: list[Document], tagger: "Tagger", labels: Sequence[str]) -> list[Document]:
    """Model-label the corpora for labels that none of them has, so that a fresh network does not lose those."""
    if not labels:
        return documents
    return [
        replace(d, spans=(*d.spans, *found.document.spans), labels=(*(d.labels or ()), *labels))
        for d, found in zip(documents, tagger.predict(documents, labels=labels), strict=True)
    ]
