"""Finding words and mentions in a project's finished work, by the index of mentions."""

from collections.abc import Iterator
from dataclasses import dataclass

from backend.domain.mention_index import TaskFilter, TreatmentCount, index_key, index_term, word_code
from backend.domain.projects import Project
from backend.loop.gold.resolving import gold_of
from backend.loop.mention_index import reading_index, treatments_of
from backend.store import Store, mention_index
from corpora import Document, Span
from corpora.errors import UserError
from corpora.text.phrases import Phrases
from corpora.text.term_keys import term_key
from corpora.text.tokens import split_words

_TASKS_AT_ONCE = 20


@dataclass(frozen=True, slots=True)
class Search:
    """`words` are found in any letter case, and `concept` is a normalised id, `-`, or empty for none.

    With a label or a concept, or with `marked`, only mentions are found. `marked=False` finds the words where no
    mention touches them. `curator` is Label Studio's id of somebody whose annotation of the task counts.
    """

    words: str | None = None
    label: str | None = None
    concept: str | None = None
    curator: str | None = None
    marked: bool | None = None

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
    return sorted(found, key=lambda one: (one.start, one.end))
