"""Doubts where the same words were treated in different ways."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic, TypeVar

from backend.domain.mends import Rule
from backend.reports.audit.findings import Doubt, FindingKind
from corpora import Document, Span
from corpora.concepts import concept_set
from corpora.text.layer import Layer
from corpora.text.phrases import Phrases
from corpora.text.term_keys import term_key

Way = TypeVar("Way", bound=Hashable)

# Words keep one meaning within a document, so an occurrence there says more than another document does.
_SAME_DOCUMENT = 2
# Votes on the side of the curator, so that one dissenting document is weak evidence.
_BENEFIT = 1.5
# A doubt has a clear cure where more than half of the votes are for it.
_CLEAR = 0.5
_UNMARKED, _CUT = "", "\n"


@dataclass(frozen=True, slots=True)
class _Use:
    """One occurrence of a term, and the span that is on it or on a part of it."""

    task_id: int
    start: int
    end: int
    span: Span | None

    @property
    def way(self) -> str:
        if self.span is None:
            return _UNMARKED
        return self.span.label if (self.span.start, self.span.end) == (self.start, self.end) else _CUT


class _Poll(Generic[Way]):
    """The ways in which one term was treated. A document has one vote for each way that it shows."""

    def __init__(self, votes: Sequence[tuple[int, Way]]) -> None:
        self.counts = Counter(way for _, way in votes)
        self._here = Counter(votes)
        self._tasks: dict[Way, list[int]] = defaultdict(list)
        for task_id, way in self._here:
            self._tasks[way].append(task_id)

    def challenge(self, task_id: int, own: Way, rivals: Collection[Way]) -> tuple[float, Way, int]:
        """How strongly all other occurrences favour a rival way, that way, and a task that shows it."""
        votes = {way: self._votes(task_id, way) for way in self.counts}
        votes[own] -= _SAME_DOCUMENT
        rival = max(rivals, key=votes.__getitem__)
        example = next((other for other in self._tasks[rival] if other != task_id), task_id)
        return votes[rival] / (sum(votes.values()) + _BENEFIT), rival, example

    def _votes(self, task_id: int, way: Way) -> float:
        here = self._here[task_id, way]
        return len(self._tasks[way]) - bool(here) + _SAME_DOCUMENT * here


def inconsistencies(documents: Mapping[int, Document], labels: Collection[str]) -> dict[int, list[Doubt]]:
    found: dict[int, list[Doubt]] = defaultdict(list)
    for uses in _uses(documents, labels).values():
        for task_id, doubt in (*_by_marking(uses, documents), *_by_concept(uses, documents)):
            found[task_id].append(doubt)
    return found


def _uses(documents: Mapping[int, Document], labels: Collection[str]) -> dict[str, list[_Use]]:
    """An occurrence inside a longer span is no use of the term: "cancer" in "lung cancer"."""
    uses: dict[str, list[_Use]] = defaultdict(list)
    key_of = cache(term_key)
    for task_id, document in documents.items():
        for span in document.spans:
            if span.label in labels and (key := key_of(document.text[span.start : span.end])):
                uses[key].append(_Use(task_id, span.start, span.end, span))
    phrases, marked_as = Phrases(uses), {key: {use.way for use in marked} for key, marked in uses.items()}
    for task_id, document in documents.items():
        layer = Layer(span for span in document.spans if span.label in labels)
        for found in phrases.find(document.text):
            touching = layer.touching(found.start, found.end)
            if not any(_annotates(document, label) for label in marked_as[found.key]):
                continue
            if not touching:
                uses[found.key].append(_Use(task_id, found.start, found.end, None))
            elif len(touching) == 1 and _is_part(touching[0], found.start, found.end):
                uses[found.key].append(_Use(task_id, found.start, found.end, touching[0]))
    return uses


def _is_part(span: Span, start: int, end: int) -> bool:
    return start <= span.start and span.end <= end and span.end - span.start < end - start


def _by_marking(uses: Sequence[_Use], documents: Mapping[int, Document]) -> Iterator[tuple[int, Doubt]]:
    if len({use.way for use in uses}) < 2:
        return
    poll = _Poll([(use.task_id, use.way) for use in uses])
    marked = {(use.task_id, use.start, use.way) for use in uses}
    for use in uses:
        document = documents[use.task_id]
        rivals = [
            way
            for way in poll.counts
            if (use.task_id, use.start, way) not in marked
            and (use.way not in (_UNMARKED, _CUT) if way in (_UNMARKED, _CUT) else _annotates(document, way))
        ]
        if not rivals:
            continue
        weight, rival, example = poll.challenge(use.task_id, use.way, rivals)
        words = document.text[use.start : use.end]
        kind, reason = _wording(words, use.way, rival, poll.counts)
        cures = {
            "unmarked": Rule("add", words, rival),
            "unusual": Rule("remove", words, use.way),
            "label": Rule("relabel", words, use.way, to_label=rival),
        }
        place, label = use.span or use, use.span.label if use.span else None
        yield (
            use.task_id,
            Doubt(
                kind,
                place.start,
                place.end,
                label,
                weight,
                reason,
                example,
                cure=cures.get(kind) if weight > _CLEAR else None,
            ),
        )


def _annotates(document: Document, label: str) -> bool:
    return document.labels is None or label in document.labels


def _wording(words: str, own: str, rival: str, counts: Counter[str]) -> tuple[FindingKind, str]:
    share = f"in {counts[rival]:,} of {counts.total():,} places"
    if own == _UNMARKED:
        return "unmarked", f"Not marked here, but marked as {rival} {share}."
    if own == _CUT:
        return "boundary", f"The whole of “{words}” is marked as {rival} {share}."
    if rival == _UNMARKED:
        return "unusual", f"These words are left unmarked {share}."
    if rival == _CUT:
        return "boundary", f"Only a part of these words is marked {share}."
    return "label", f"These words are marked as {rival} {share}."


def _by_concept(uses: Sequence[_Use], documents: Mapping[int, Document]) -> Iterator[tuple[int, Doubt]]:
    linked: dict[str, list[tuple[_Use, str]]] = defaultdict(list)
    for use in uses:
        if use.span and use.span.concepts and use.way != _CUT:
            linked[use.way].append((use, ", ".join(sorted(concept_set(use.span)))))
    for label, links in linked.items():
        poll = _Poll([(use.task_id, concepts) for use, concepts in links])
        for use, own in links if len(poll.counts) > 1 else ():
            weight, rival, example = poll.challenge(use.task_id, own, [c for c in poll.counts if c != own])
            reason = (
                f"Linked to {own} here, but to {rival} in {poll.counts[rival]:,} of {len(links):,} places."
            )
            words = documents[use.task_id].text[use.start : use.end]
            cure = (
                Rule("relink", words, label, to_concepts=tuple(rival.split(", ")))
                if weight > _CLEAR
                else None
            )
            yield use.task_id, Doubt("concept", use.start, use.end, label, weight, reason, example, cure=cure)
