"""Doubts about places in finished work, and how they add up to ranked findings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import Literal, get_args

from backend.domain.digests import digest
from backend.domain.mends import Rule
from backend.domain.provenance import UNRESOLVED
from backend.reports.excerpts import Excerpt, excerpt
from corpora import Document
from corpora.text.term_keys import term_key

FindingKind = Literal[
    "guideline", "unmarked", "unusual", "label", "boundary", "concept", "id", "shape", "model", "relation"
]
KINDS: tuple[FindingKind, ...] = get_args(FindingKind)


@dataclass(frozen=True, slots=True)
class Doubt:
    """`label` is the one marked at this place, or None where nothing is. `weight` is from 0 to 1."""

    kind: FindingKind
    start: int
    end: int
    label: str | None
    weight: float
    reason: str
    # A task where the same words were treated otherwise.
    other_task: int | None = None
    # Tells one relation from another at the same place. Each is a finding of its own.
    relation: str = ""
    # What mends it, where that is clear.
    cure: Rule | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """`score` orders findings, and is not a probability.

    `place` stands for the words and for how they are marked, so a dismissal ends when either changes.
    """

    task_id: int
    start: int
    end: int
    label: str | None
    excerpt: Excerpt
    score: float
    kinds: tuple[FindingKind, ...]
    reasons: tuple[str, ...]
    other_task: int | None
    place: str
    cure: Rule | None = None

    @property
    def id(self) -> str:
        return f"{self.task_id}-{self.place}"

    @property
    def words(self) -> str | None:
        """Those of its place, if they can be searched for."""
        return self.excerpt.mention if term_key(self.excerpt.mention) else None

    @property
    def remedy(self) -> Rule | None:
        """What it shares with the findings of its kind: the same cure for the same term."""
        return self.cure and replace(self.cure, words=self.cure.words and term_key(self.cure.words))


def combine(task_id: int, document: Document, doubts: Iterable[Doubt]) -> Iterator[Finding]:
    """Doubts about one marked span, or about overlapping unmarked words, strengthen each other."""
    groups: list[list[Doubt]] = []
    for doubt in sorted(
        doubts, key=lambda doubt: (doubt.relation, doubt.label or "", doubt.start, doubt.end)
    ):
        last = groups[-1][-1] if groups else None
        if last and (last.label, last.relation) == (doubt.label, doubt.relation) and doubt.start < last.end:
            groups[-1].append(doubt)
        else:
            groups.append([doubt])
    for group in groups:
        strongest = {doubt.kind: doubt for doubt in sorted(group, key=lambda doubt: doubt.weight)}
        ranked = sorted(strongest.values(), key=lambda doubt: -doubt.weight)
        first = ranked[0]
        yield Finding(
            task_id=task_id,
            start=first.start,
            end=first.end,
            label=first.label,
            excerpt=excerpt(document.text, first.start, first.end),
            score=round(1 - prod(1 - doubt.weight for doubt in ranked), 4),
            kinds=tuple(doubt.kind for doubt in ranked),
            reasons=tuple(doubt.reason for doubt in ranked),
            other_task=next((doubt.other_task for doubt in ranked if doubt.other_task is not None), None),
            place=_place(document, first),
            cure=next(
                (d.cure for d in ranked if d.cure and (d.start, d.end) == (first.start, first.end)), None
            ),
        )


def _place(document: Document, doubt: Doubt) -> str:
    marked = [
        (span.start, span.end, sorted(span.concepts), span.provenance.get(UNRESOLVED))
        for span in document.spans
        if span.start < doubt.end and doubt.start < span.end
    ]
    about = [doubt.start, document.text[doubt.start : doubt.end], doubt.label, marked]
    return digest([*about, doubt.relation] if doubt.relation else about)[:8]
