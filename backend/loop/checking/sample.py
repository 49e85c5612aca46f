"""The random sample of a pool's predicted facts, as far as it has been answered.

Nothing of it is stored. Each fact has a lot, which is as good as random, and a band's sample is its facts in the order
of their lots, up to the first that has no answer. So it stays random when facts come and go. An answer that was given
for an earlier tagging is not asked for again, but counts only once one for this tagging lies beyond it.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from backend.domain.fact_answers import FactAnswer, Verdict
from backend.domain.gold.fact_index import FoundFact
from backend.domain.projects import Project
from backend.loop.checking.estimates import THRESHOLDS, Band, turns
from backend.loop.fact_index import reading
from backend.loop.pool import tagging
from backend.loop.pool.tagging import TaggingStatus
from backend.store import Store
from backend.store.review import fact_answers

# A band's facts are read so many at a time, until so many have no answer: more than there are curators at once.
_BATCH, _AHEAD = 30, 10


@dataclass(frozen=True, slots=True)
class Sample:
    """It has no bands unless the `status` is of a complete tagging. `counted` are those of the `answers` in it."""

    status: TaggingStatus | None
    answers: Sequence[FactAnswer]
    bands: Sequence[Band] = ()
    counted: Sequence[FactAnswer] = ()
    # For each band, the next facts that have no answer.
    waiting: Sequence[Sequence[FoundFact]] = ()
    drawn: Mapping[int, FoundFact] = field(default_factory=dict)

    @property
    def obstacle(self) -> str:
        """Why there is nothing to check, if there is not."""
        if self.status is None:
            return "The pool has not been tagged yet."
        if not self.status.is_complete:
            return "Only a part of the pool is tagged, so its facts cannot be checked yet."
        return "" if self.bands else "The pool has no predicted facts to check."

    def next_fact(self, taken: Container[int] = ()) -> FoundFact | None:
        """`taken` are the lots that other curators are looking at. They are passed over while there are others."""
        free = [[found for found in own if found.lot not in taken] for own in self.waiting]
        some = free if any(free) else self.waiting
        return next((some[turn][0] for turn in turns(self.bands) if some[turn]), None) if any(some) else None


def sample_of(store: Store, project: Project) -> Sample:
    """Call it outside any transaction."""
    status = tagging.status(store, project)
    with store.read() as session:
        answers = fact_answers.every(session, project.id)
    if status is None or not status.is_complete:
        return Sample(status, answers)
    given = defaultdict(list)
    for answer in answers:
        given[answer.lot, answer.doubt].append(answer)
    sizes = reading.count_bands(store, project, [*reversed(THRESHOLDS), 1])[::-1]
    bands, counted, waiting, drawn = [], list[FactAnswer](), [], dict[int, FoundFact]()
    for low, high, size in zip(THRESHOLDS, (1, *THRESHOLDS), sizes, strict=False):
        if not size:
            continue
        facts = list(_drawn(store, project, low, high, given))
        said = [given.get((found.lot, found.fact.doubt), []) for found in facts]
        sampled = list(takewhile(bool, said))
        while 0 < len(sampled) < size and all(answer.tagging != status.key for answer in sampled[-1]):
            sampled.pop()
        bands.append(Band(low, size, **Counter[str](map(joint_verdict, sampled))))
        counted += (answer for own in sampled for answer in own)
        waiting.append([found for found, own in zip(facts, said, strict=True) if not own])
        drawn |= {found.lot: found for found in facts}
    if (later := tagging.status(store, project)) is None or later.key != status.key:
        return sample_of(store, project)
    return Sample(status, answers, bands, counted, waiting, drawn)


def joint_verdict(answers: Iterable[FactAnswer]) -> Verdict:
    """Where two curators contradict each other, the fact is unsure."""
    sure = {answer.verdict for answer in answers} - {"unsure"}
    return sure.pop() if len(sure) == 1 else "unsure"


def _drawn(
    store: Store, project: Project, low: float, high: float, answered: Container[tuple[int, str]]
) -> Iterator[FoundFact]:
    after, unanswered = -1, 0
    while unanswered < _AHEAD:
        yield from (batch := reading.draw(store, project, low, high, _BATCH, after=after))
        if len(batch) < _BATCH:
            return
        after = batch[-1].lot
        unanswered += sum((found.lot, found.fact.doubt) not in answered for found in batch)
