"""What the Facts page lists: the pairs that most papers have, and the evidence for one of them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from backend.domain.gold.fact_index import CURATED, FactFilter, FoundFact, FoundPair, Tally, pair_key
from backend.domain.projects import Project
from backend.loop.checking.answers import without_refuted
from backend.loop.fact_index.reading import pair_filter, reading_facts
from backend.store import Store
from backend.store.fact_index import facts, pairs, search
from backend.store.pool import documents, pools, queued
from backend.store.review import fact_answers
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
    """The `kinds` and the counts are of all the project's facts. The `refuted` ones are predicted, and not listed."""

    pairs: Sequence[ListedPair]
    has_more: bool
    kinds: Sequence[str]
    curated: int
    predicted: int
    refuted: int


def pair_list(store: Store, project: Project, wanted: FactFilter, *, skip: int, limit: int) -> PairList:
    """The pairs by the number of papers whose facts pass the filter, each with the best of those."""
    among, levels, refuted = pair_filter(store, project, wanted), wanted.levels, _refuted(store, project)
    with store.read() as session:
        totals = pairs.totals(session, project.id)
        found: list[FoundPair] = []
        if any(level in levels and wanted.kind in (None, kind) for kind, level in totals):
            found = search.heaviest(session, project.id, among, levels, skip + limit + 1, refuted)[skip:]
        # On PostgreSQL, a pair may lose its facts between two statements.
        best = [
            (pair, one)
            for pair in found[:limit]
            for one in facts.of_pair(
                session, project.id, pair.number, levels, without=refuted.get(pair.key, ()), skip=0, limit=1
            )
        ]
        shown = _evidence(session, project, [one for _, one in best], {})
    kinds = Counter[str]()
    for (kind, _), count in totals.items():
        kinds[kind] += count
    curated = sum(count for (_, level), count in totals.items() if level == CURATED)
    return PairList(
        pairs=[ListedPair(pair.key, pair.tally, one) for (pair, _), one in zip(best, shown, strict=True)],
        has_more=len(found) > limit,
        kinds=[kind for kind, _ in kinds.most_common()],
        curated=curated,
        predicted=kinds.total() - curated,
        refuted=sum(map(len, refuted.values())),
    )


def pair_evidence(
    store: Store, project: Project, key: int, wanted: FactFilter, *, skip: int, limit: int
) -> tuple[Tally, list[Evidence]]:
    """Of the facts that pass the filter. The curated ones come first, and the doubted ones last."""
    levels, refuted = wanted.levels, _refuted(store, project)
    with store.read() as session:
        pair = search.find(session, project.id, key, refuted)
        if pair is None or (tally := pair.tally.within(levels)) == Tally():
            raise UserError(
                "No paper has that fact any more. A curator's work or a new tagging has replaced it."
            )
        skip = min(skip, (tally.papers + tally.doubts - 1) // limit * limit)
        found = facts.of_pair(
            session, project.id, pair.number, levels, without=refuted.get(key, ()), skip=skip, limit=limit
        )
        return tally, _evidence(session, project, found, documents.find(session, project.id, _numbers(found)))


def _refuted(store: Store, project: Project) -> search.Without:
    """The facts that a check has found wrong. The index keeps them, since they are part of its sample."""
    with reading_facts(store, project) as session:
        lots = {answer.lot for answer in fact_answers.every(session, project.id) if answer.verdict == "wrong"}
        doubtful = facts.with_lots(session, project.id, lots)
    kept = set(without_refuted(store, project, (one.fact for one in doubtful))) if doubtful else ()
    refuted = defaultdict(list)
    for one in doubtful:
        if one.fact not in kept:
            refuted[pair_key(one.fact)].append(one)
    return refuted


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
