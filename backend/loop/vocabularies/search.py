"""Looking a concept up in the vocabularies of several labels."""

from dataclasses import dataclass

from backend.domain.projects import Project
from backend.library.dictionaries import list_dictionaries
from backend.loop.vocabularies.lists import library_concepts, project_vocabularies
from backend.store import Store
from corpora.errors import UserError
from corpora.labels import STANDARD_LABELS, spelled, standard_label


@dataclass(frozen=True, slots=True)
class FoundConcept:
    id: str
    name: str
    label: str
    score: float
    caption: str


def search_concepts(
    store: Store, words: str, *, label: str | None = None, project: Project | None = None, limit: int = 10
) -> list[FoundConcept]:
    """The best matches, in a project's vocabularies or else in the library's and the shipped ones."""
    if project:
        vocabularies = project_vocabularies(store, project)
        lists = {name: vocabularies.of(name) for name in project.label_names}
    else:
        names = (*STANDARD_LABELS, *(standard_label(found.label) for found in list_dictionaries(store)))
        lists = {name: library_concepts(store, name) for name in names}
    lists = {name: concepts for name, concepts in lists.items() if concepts.vocabularies}
    wanted = standard_label((label or "").strip())
    chosen = [name for name in lists if not wanted or spelled(wanted, (name, lists[name].label))]
    if not chosen:
        others = f"These labels have one: {', '.join(lists)}. " if lists else ""
        raise UserError(
            f"There is no vocabulary for {label or 'any label'}. {others}"
            "Add one with `curaloop fetch` or `curaloop dictionary import`."
        )
    found = [
        FoundConcept(
            candidate.id, candidate.name, name, candidate.score or 0.0, lists[name].caption(candidate.id)
        )
        for name in chosen
        for candidate in lists[name].search(words, limit)
    ]
    # Once an id is found under one label, the names that resemble it under the others are only noise.
    found = [concept for concept in found if lists[concept.label].current(words) == concept.id] or found
    return sorted(found, key=lambda concept: -concept.score)[:limit]
