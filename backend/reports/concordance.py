"""Finding words and mentions in a project's finished work, by the index of mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from backend.domain.gold.mention_index import TaskFilter, TreatmentCount, index_key, index_term, word_code
from backend.domain.projects import Project
from backend.loop.gold.resolving import gold_of
from backend.loop.mending.rules import is_spelled
from backend.loop.mention_index import reading_index, treatments_of
from backend.reports.excerpts import Excerpt, excerpt
from backend.store import Store, mention_index
from corpora import Document, Span
from corpora.concepts import verdict_set
from corpora.errors import UserError
from corpora.text.phrases import Phrases
from corpora.text.term_keys import term_key
from corpora.text.tokens import split_words

_TASKS_AT_ONCE = 20


@dataclass(frozen=True, slots=True)
class Search:
    """`concept` is a normalised id, `-`, or empty for none. `words` are found in any case unless `match_case`.

    With a label or a concept, or with `marked`, only mentions are found. `marked=False` finds the words where no
    mention touches them. `curator` is Label Studio's id of somebody whose annotation of the task counts.
    """

    words: str | None = None
    label: str | None = None
    concept: str | None = None
    curator: str | None = None
    marked: bool | None = None
    match_case: bool = False

    def __post_init__(self) -> None:
        if self.words is not None and term_key(self.words) is None:
            raise UserError("Search for a few words, with a letter or a digit in them.")

    @property
    def is_for_mentions(self) -> bool:
        return bool(self.marked) or self.words is None or (self.label, self.concept) != (None, None)


@dataclass(frozen=True, slots=True)
class Occurrence:
    """`spans` has the mention that was found or, for words that are no mention, those that overlap them."""

    task_id: int
    document: Document
    start: int
    end: int
    spans: tuple[Span, ...]

    @property
    def excerpt(self) -> Excerpt:
        return excerpt(self.document.text, self.start, self.end)


@dataclass(frozen=True, slots=True)
class Group:
    """Occurrences that were treated alike. With no `label` they are not marked, or are covered by other mentions."""

    label: str | None
    concepts: tuple[str, ...]
    is_covered: bool
    occurrences: Sequence[Occurrence]


@dataclass(frozen=True, slots=True)
class ConcordancePage:
    search: Search
    treatments: Sequence[TreatmentCount]
    groups: Sequence[Group]
    next_task: int | None


def page(store: Store, project: Project, search: Search, *, from_task: int, size: int) -> ConcordancePage:
    """At least `size` occurrences if there are so many, and all those of their tasks."""
    taken: list[Occurrence] = []
    next_task = None
    for one in occurrences(store, project, search, from_task=from_task) if size else ():
        if len(taken) >= size and one.task_id != taken[-1].task_id:
            next_task = one.task_id
            break
        taken.append(one)
    ways: dict[tuple[str | None, tuple[str, ...], bool], list[Occurrence]] = {}
    for one in taken:
        own = next((span for span in one.spans if (span.start, span.end) == (one.start, one.end)), None)
        way = (own.label, tuple(sorted(verdict_set(own))), False) if own else (None, (), bool(one.spans))
        ways.setdefault(way, []).append(one)
    groups = [Group(*way, found) for way, found in ways.items()]
    groups.sort(key=lambda group: (group.is_covered, not group.label, -len(group.occurrences)))
    return ConcordancePage(search, treatments(store, project, search), groups, next_task)


def occurrences(
    store: Store, project: Project, search: Search, *, from_task: int = 0
) -> Iterator[Occurrence]:
    """In the order of the tasks and of their texts. Tasks are read only as the occurrences are taken."""
    wanted, after = _filter(search, with_term=search.is_for_mentions), from_task - 1
    while True:
        with reading_index(store, project) as session:
            task_ids = mention_index.tasks(session, project.id, wanted, after=after, limit=_TASKS_AT_ONCE)
            tasks = list(gold_of(session, project, task_ids))
        for task in tasks:
            yield from _within(task.task_id, task.document, search) if task.document else ()
        if len(task_ids) < _TASKS_AT_ONCE:
            return
        after = task_ids[-1]


def treatments(store: Store, project: Project, search: Search, *, limit: int = 50) -> list[TreatmentCount]:
    """The commonest ways in which the search's mentions were marked, by all curators together."""
    with reading_index(store, project) as session:
        return mention_index.treatments(session, project.id, _filter(search, with_term=True), limit=limit)


def _filter(search: Search, *, with_term: bool) -> TaskFilter:
    return TaskFilter(
        term=index_term(search.words) if search.words and with_term else None,
        label=search.label,
        concept=search.concept,
        words=frozenset(word_code(word) for word in split_words(search.words or "") if word.isalnum()),
        unmarked=search.marked is False and not search.is_for_mentions,
        curator=search.curator,
    )


def _within(task_id: int, document: Document, search: Search) -> list[Occurrence]:
    wanted = (
        search.words and index_term(search.words),
        *(name and index_key(name) for name in (search.label, search.concept)),
    )
    found = [
        Occurrence(task_id, document, span.start, span.end, (span,))
        for span in document.spans
        if search.marked is not False
        and any(
            all(asked in (None, own) for asked, own in zip(wanted, treatment, strict=True))
            for treatment in treatments_of(document, span)
        )
    ]
    if not search.is_for_mentions:
        mentions = {(one.start, one.end) for one in found}
        for place in Phrases([term_key(search.words or "") or ""], any_case=True).find(document.text):
            around = tuple(
                span for span in document.spans if span.start < place.end and place.start < span.end
            )
            if (place.start, place.end) not in mentions and not (around and search.marked is False):
                found.append(Occurrence(task_id, document, place.start, place.end, around))
    if search.match_case and search.words:
        found = [one for one in found if is_spelled(document.text[one.start : one.end], search.words)]
    return sorted(found, key=lambda one: (one.start, one.end))
