"""A correction as the difference between the suggested spans and the submitted ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from backend.domain.provenance import UNRESOLVED, derived_ids
from corpora import Span
from corpora.concepts import concept_set

EditKind = Literal["accepted", "moved", "relabelled", "removed", "added"]


class Change(NamedTuple):
    """What became of a suggested or added mark of any layer, and the group, such as a label, that it moved to."""

    group: str
    kind: str
    moved_to: str = ""


@dataclass(frozen=True, slots=True)
class Edit:
    """`label` is the suggested one, or that of the span that was added."""

    kind: EditKind
    label: str
    suggested: Span | None
    submitted: Span | None

    @property
    def relinked(self) -> bool:
        """Whether the curator changed what the concept box held. An id that was carried over is not their doing."""
        if self.suggested is None or self.submitted is None:
            return False
        carried = carried_ids(self.submitted)
        given = replace(
            self.submitted, concepts=tuple(c for c in self.submitted.concepts if c not in carried)
        )
        return UNRESOLVED in given.provenance or concept_set(given) != concept_set(self.suggested)


_PAIRINGS: tuple[tuple[EditKind, Callable[[Span, Span], bool]], ...] = (
    ("accepted", lambda a, b: (a.start, a.end, a.label) == (b.start, b.end, b.label)),
    ("relabelled", lambda a, b: (a.start, a.end) == (b.start, b.end)),
    ("moved", lambda a, b: a.label == b.label and a.overlaps(b)),
)


def carried_ids(span: Span) -> list[str]:
    """The derived ids that came from another mention, and not from a name that the curator typed."""
    return [concept for concept, source in derived_ids(span).items() if source != "name"]


def compare(suggested: Sequence[Span], submitted: Sequence[Span]) -> list[Edit]:
    """Pair spans by place, not by region: one removed and drawn again a word longer has been moved."""
    edits = []
    before, after = _in_order(suggested), _in_order(submitted)
    for kind, fits in _PAIRINGS:
        unpaired, paired, first = [], set(), 0
        for old in before:
            while first < len(after) and after[first].end <= old.start:
                first += 1
            for index in range(first, len(after)):
                if after[index].start >= old.end:
                    unpaired.append(old)
                    break
                if index not in paired and fits(old, after[index]):
                    paired.add(index)
                    edits.append(Edit(kind, old.label, old, after[index]))
                    break
            else:
                unpaired.append(old)
        before, after = unpaired, [new for index, new in enumerate(after) if index not in paired]
    edits += [Edit("removed", old.label, old, None) for old in before]
    return edits + [Edit("added", new.label, None, new) for new in after]


def _in_order(spans: Sequence[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: (span.start, span.end))
