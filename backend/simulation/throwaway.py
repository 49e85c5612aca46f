"""The store in which a simulation runs the real loop, and which is gone afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager

from backend.domain.learning.versions import NO_MODEL, Decision
from backend.domain.projects import Project, ProjectKey
from backend.domain.schema import Label, Schema
from backend.library.dictionaries import copy_dictionary
from backend.library.vectors import add_vectors, load_vectors
from backend.loop.projects import ObservedProject, observe
from backend.loop.training.sources import linked_to
from backend.loop.versions import lifecycle
from backend.loop.versions.decisions import decide
from backend.loop.versions.starters import starter, starter_card
from backend.simulation.scenario import Scenario
from backend.store import Store, projects
from backend.store.disk.scratch import scratch


@contextmanager
def throwaway_store(scenario: Scenario) -> Iterator[Store]:
    """Empty, but for copies of the dictionaries and vectors that the scenario's project would use."""
    library, settings = scenario.library, scenario.settings
    schema = Schema(tuple(map(Label, scenario.labels)), settings)
    known = scenario.start.card.labels if scenario.start else ()
    with scratch() as home:
        apart = {"home": home, "database_url": None, "model_store": None, "label_studio_token": None}
        with Store(library.settings.model_copy(update=apart)) as store:
            for found in linked_to(library, schema, known).dictionaries:
                copy_dictionary(library, store, found)
            for name in settings.vectors:
                add_vectors(store, name, load_vectors(library, name).save)
            yield store


def new_project(store: Store, scenario: Scenario, strategy: str) -> Project:
    """With the scenario's labels and settings, and served its first model."""
    with store.read() as session:
        key = ProjectKey(len(projects.every_id(session)) + 1, 0)
    settings = scenario.settings.model_dump(mode="json") | {"strategy": strategy}
    seen = ObservedProject(key, "", list(map(Label, scenario.labels)), relation_types=scenario.relation_types)
    project = observe(store, seen, settings=settings)
    first = NO_MODEL if scenario.start is None else starter().version
    if scenario.start and scenario.start.card != starter_card():
        first = lifecycle.register(store, scenario.start, project=project, parent=None)
    with store.write() as session:
        decide(session, project, Decision("pinned", first, None, "The simulation starts from it."))
    return project
