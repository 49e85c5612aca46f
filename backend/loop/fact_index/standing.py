"""Which of a paper's facts stand. Curators' work replaces what was predicted for the same stretch of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy.orm import Session

from backend.domain.gold.fact_index import DonePart, HeldFact, Place, level_of, short_key
from backend.domain.sections import article_hash
from backend.store.fact_index import facts, parts
from corpora import Document
from corpora.formats.articles.meta import PMCID


def paper_of(document: Document) -> int:
    """An abstract and its full text are one paper, and so are the sections of an article."""
    pmcid = document.meta.get(PMCID)
    return short_key(document.id, pmcid) if pmcid else short_key(article_hash(document))


def put(
    session: Session,
    project_id: int,
    found: Mapping[int, Sequence[HeldFact]],
    papers: Collection[int],
    *,
    predicted: bool,
) -> None:
    """Give some of the pool's documents, or some tasks, these facts in place of theirs.

    `papers` are those that they belonged to, and any whose parts have changed. The caller holds the project's lock.
    """
    papers = {*papers, *(one.paper for own in found.values() for one in own)}
    held = facts.of_papers(session, project_id, papers)
    kept = {p: one for p, (one, _) in held.items() if p.predicted != predicted or p.origin not in found}
    kept |= {Place(predicted, origin, n): one for origin, own in found.items() for n, one in enumerate(own)}
    standing = set(_standing(kept, parts.of_papers(session, project_id, papers)))
    facts.change(session, project_id, held, {place: (one, place in standing) for place, one in kept.items()})


def remove_predicted(session: Session, project_id: int, numbers: Collection[int]) -> None:
    papers = facts.papers_of(session, project_id, numbers)
    put(session, project_id, dict.fromkeys(numbers, ()), papers, predicted=True)


def _standing(held: Mapping[Place, HeldFact], done: Mapping[int, DonePart]) -> Iterator[Place]:
    """One fact for each pair of a document. Of two tasks with one id and text, the later counts."""
    counting = set({part: task_id for task_id, part in done.items()}.values())
    covered: dict[int, list[DonePart]] = defaultdict(list)
    for part in done.values():
        covered[part.paper].append(part)
    rivals: dict[object, list[Place]] = defaultdict(list)
    for place, one in held.items():
        is_replaced = any(part.covers(one.at) for part in covered.get(one.paper, ()))
        if not is_replaced if place.predicted else place.origin in counting:
            rivals[one.paper, one.fact.pair].append(place)

    def merit(place: Place) -> tuple[bool, int, int]:
        return not held[place].fact.doubt, level_of(held[place].fact), -held[place].at

    for places in rivals.values():
        if len(places) > 1:
            ranked = sorted([p for p in places if not p.predicted] or places, key=merit)
            places = list({held[place].fact.document: place for place in ranked}.values())
        yield from places
