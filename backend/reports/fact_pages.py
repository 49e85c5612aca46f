"""What the Facts page lists: the pairs that most papers have, and the evidence for one of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from backend.domain.gold.fact_index import CURATED, FactFilter, FoundFact, FoundPair, Tally
from backend.domain.projects import Project
from backend.loop.fact_index.reading import pair_filter, reading_facts
from backend.store import Store
from backend.store.fact_index import facts, pairs, search
from backend.store.pool import documents, pools, queued
from corpora import Document
from corpora.errors import UserError
from corpora.formats.articles.meta import RETRACTED


@dataclass(frozen=True, slots=True)
class Evidence:
    """A fact, with the `task` that its document is, if any. One that `is_wanted` is on its way to the queue."""

    found: FoundFact
    task: int | None
    is_wanted: bool = False
    title: str = ""
    is_retracted: bool = False


@dataclass(frozen=True, slots=True)
class ListedPair:
    key: int
    tally: Tally
    best: Evidence


@dataclass(frozen=True, slots=True)
class PairList:
    """`kinds`, `curated` and `predicted` count all the project's facts, whatever the filter."""

    pairs: Sequence[ListedPair]
    has_more: bool
    kinds: Mapping[str, int]
    curated: int
    predicted: int


def pair_list(store: Store, project: Project, wanted: FactFilter, *, skip: int, limit: int) -> PairList:
    """The pairs by the number of papers whose facts pass the filter, each with the best of those."""
    among, levels = pair_filter(store, project, wanted), wanted.levels
    with reading_facts(store, project) as session:
        totals = pairs.totals(session, project.id)
        found: list[FoundPair] = []
        if any(level in levels and wanted.kind in (None, kind) for kind, level in totals):
            found = search.heaviest(session, project.id, among, levels, skip + limit + 1)[skip:]
        # On PostgreSQL, a pair may lose its facts between two statements.
        best = [
            (p, one)
            for p in found[:limit]
            for one in facts.of_pair(session, project.id, p.number, levels, limit=1)
        ]
        shown = _evidence(session, project, [one for _, one in best], {})
    kinds = Counter[str]()
    for (kind, _), count in totals.items():
        kinds[kind] += count
    curated = sum(count for (_, level), count in totals.items() if level == CURATED)
    listed = [ListedPair(pair.key, pair.tally, one) for (pair, _), one in zip(best, shown, strict=True)]
    return PairList(listed, len(found) > limit, dict(kinds.most_common()), curated, kinds.total() - curated)


def pair_evidence(
    store: Store, project: Project, key: int, wanted: FactFilter, *, skip: int, limit: int
) -> tuple[Tally, list[Evidence]]:
    """Of the facts that pass the filter. The curated ones come first, and the doubted ones last."""
    with reading_facts(store, project) as session:
        pair, levels = search.find(session, project.id, key), wanted.levels
        if pair is None or (tally := pair.tally.within(levels)) == Tally():
            raise UserError(
                "No paper has that fact any more. A curator's work or a new tagging has replaced it."
            )
        skip = min(skip, (tally.papers + tally.doubts - 1) // limit * limit)
        found = facts.of_pair(session, project.id, pair.number, levels, skip=skip, limit=limit)
        pooled = documents.find(session, project.id, _numbers(found))
        return tally, _evidence(session, project, found, pooled)


def _evidence(
    session: Session, project: Project, found: Sequence[FoundFact], pooled: Mapping[int, Document]
) -> list[Evidence]:
    tasks, wanted = (
        queued.tasks_of(session, project.id, _numbers(found)),
        pools.get(session, project.id).wanted,
    )

    def predicted(one: FoundFact) -> Evidence:
        document = pooled.get(one.number, Document(""))
        title = next((document.text[p.start : p.end] for p in document.passages if p.type == "title"), "")
        task = next(iter(tasks.get(one.number, ())), None)
        return Evidence(one, task, one.number in wanted, title, bool(document.meta.get(RETRACTED)))

    return [predicted(one) if one.place.predicted else Evidence(one, one.place.origin) for one in found]


def _numbers(found: Sequence[FoundFact]) -> set[int]:
    return {one.number for one in found if one.place.predicted}
