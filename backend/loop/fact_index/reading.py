"""Reading a project's facts as they stand. Each function may first have to write: call it outside any transaction."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise

from sqlalchemy.orm import Session

from backend.domain.gold.fact_index import CURATED, FactFilter, FoundFact, hundredths
from backend.domain.projects import Project
from backend.loop.fact_index.curated import catch_up
from backend.loop.vocabularies import project_vocabularies
from backend.store import Store
from backend.store.fact_index import facts as stored
from backend.store.fact_index import pairs, search
from corpora.facts import Fact


@contextmanager
def reading_facts(store: Store, project: Project) -> Iterator[Session]:
    catch_up(store, project)
    with store.read() as session:
        yield session


def facts(store: Store, project: Project, wanted: FactFilter) -> Iterator[Fact]:
    """One for each pair of each document, in memory that does not grow. Curated ones pass any `min_score`."""
    among = search.numbers(project.id, pair_filter(store, project, wanted))
    with reading_facts(store, project) as session:
        for fact in stored.every(session, project.id, wanted.levels, among):
            if fact.source == "curated" or (fact.score or 0) >= wanted.min_score:
                yield fact


def pair_filter(store: Store, project: Project, wanted: FactFilter) -> search.PairFilter:
    with reading_facts(store, project) as session:
        ends = [
            search.ends_named(session, project.id, typed, partial(_synonyms, store, project, typed))
            for typed in wanted.concepts
        ]
    return search.PairFilter(wanted.kind, ends)


def count_bands(store: Store, project: Project, edges: Sequence[float]) -> list[int]:
    """How many predicted facts stand from each edge up to the next. Edges are hundredths, and 1 includes itself."""
    with reading_facts(store, project) as session:
        totals = pairs.totals(session, project.id)
    bands = [_levels(low, high) for low, high in pairwise(edges)]
    return [sum(count for (_, level), count in totals.items() if level in band) for band in bands]


def draw(
    store: Store, project: Project, low: float, high: float, count: int, *, after: int = -1
) -> list[FoundFact]:
    """A random sample of a band's predicted facts: those with the lowest lots above `after`, in order."""
    with reading_facts(store, project) as session:
        return stored.by_lot(session, project.id, _levels(low, high), after=after, limit=count)


def still_there(store: Store, project: Project, drawn: Mapping[int, int]) -> dict[int, FoundFact]:
    """By lot, the predicted facts that stand now for some that were drawn, given as their lots and numbers."""
    with reading_facts(store, project) as session:
        return {found.lot: found for found in stored.with_lots(session, project.id, drawn.keys())}


def _levels(low: float, high: float) -> range:
    return range(hundredths(low), CURATED if high >= 1 else hundredths(high))


def _synonyms(store: Store, project: Project, typed: str) -> set[str]:
    """The concepts that have this name in a vocabulary, or this id in another spelling."""
    vocabularies = project_vocabularies(store, project)
    lists = [vocabularies.of(label) for label in project.label_names]
    return {id for own in lists for id in (*own.named(typed), own.current(typed))}
