"""Doubts about places in finished work, and how they add up to ranked findings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import prod
from typing import Literal

from backend.reports.excerpts import Excerpt, excerpt

Kind = Literal["unmarked", "unusual", "label", "boundary", "concept", "shape", "model"]
KINDS: tuple[Kind, ...] = ("unmarked", "unusual", "label", "boundary", "concept", "shape", "model")


@dataclass(frozen=True, slots=True)
class Doubt:
    """`label` is the one marked at this place, or None where nothing is. `weight` is from 0 to 1."""

    kind: Kind
    start: int
    end: int
    label: str | None
    weight: float
    reason: str
    # A task where the same words were treated otherwise.
    other_task: int | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """`score` orders findings, and is not a probability."""

    task_id: int
    start: int
    end: int
    label: str | None
    excerpt: Excerpt
    score: float
    kinds: tuple[Kind, ...]
    reasons: tuple[str, ...]
    other_task: int | None


def combine(task_id: int, text: str, doubts: Iterable[Doubt]) -> Iterator[Finding]:
    """Doubts about one marked span, or about overlapping unmarked words, strengthen each other."""
    groups: list[list[Doubt]] = []
    for doubt in sorted(doubts, key=lambda doubt: (doubt.label or "", doubt.start, doubt.end)):
        last = groups[-1][-1] if groups else None
        if last and last.label == doubt.label and doubt.start < last.end:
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
            excerpt=excerpt(text, first.start, first.end),
            score=round(1 - prod(1 - doubt.weight for doubt in ranked), 4),
            kinds=tuple(doubt.kind for doubt in ranked),
            reasons=tuple(doubt.reason for doubt in ranked),
            other_task=next((doubt.other_task for doubt in ranked if doubt.other_task is not None), None),
        )
