"""Agreement between curators on the tasks that they share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from backend.domain.revisions import Revision
from backend.loop.corrections.gold import Work
from backend.reports.snapshot import curator
from corpora import Document, score
from corpora.scoring import Counts, LabelScores


@dataclass(frozen=True, slots=True)
class CuratorPair:
    """The first curator stands as gold. Swapping the two swaps precision and recall, and leaves F1."""

    curators: tuple[str, str]
    tasks: int
    exact: LabelScores
    partial: LabelScores


@dataclass(frozen=True, slots=True)
class Agreement:
    """The sum over all pairs. It describes curators' own work, so no adjudication changes it."""

    tasks: int
    exact: LabelScores
    partial: LabelScores
    pairs: tuple[CuratorPair, ...]

    def to_json(self) -> dict[str, Any]:
        return _json(self) | {"pairs": [{"curators": list(p.curators)} | _json(p) for p in self.pairs]}


def agreement(works: Iterable[Work], *, name: Callable[[Revision], str] = curator) -> Agreement:
    sides: dict[tuple[str, str], list[tuple[Document, Document]]] = defaultdict(list)
    shared = [work for work in works if len(work.opinions) > 1]
    for work in shared:
        voices = [(name(opinion), opinion.document) for opinion in work.opinions if opinion.document]
        voices.sort(key=lambda voice: (len(voice[0]), voice[0]))
        for (first, one), (second, other) in combinations(voices, 2):
            both = sides[first, second]
            both.append((_under(one, other, len(both)), _under(other, one, len(both))))
    pairs = []
    for names, both in sorted(sides.items(), key=lambda item: [(len(x), x) for x in item[0]]):
        scores = score((one for one, _ in both), (other for _, other in both))
        pairs.append(CuratorPair(names, len(both), scores.exact, scores.partial))
    exact, partial = _summed([pair.exact for pair in pairs]), _summed([pair.partial for pair in pairs])
    return Agreement(len(shared), exact, partial, tuple(pairs))


def _under(document: Document, other: Document, number: int) -> Document:
    """A curator is not held to a label that the config did not have for both."""
    labels = set(document.labels or ()).intersection(other.labels or ())
    spans = tuple(span for span in document.spans if span.label in labels)
    return replace(document, id=str(number), spans=spans, labels=None)


def _summed(scores: Sequence[LabelScores]) -> LabelScores:
    labels = sorted({label for one in scores for label in one.labels})
    return LabelScores({x: sum((one.labels.get(x, Counts()) for one in scores), Counts()) for x in labels})


def _json(found: Agreement | CuratorPair) -> dict[str, Any]:
    return {"exact": found.exact.to_json(), "partial": found.partial.to_json(), "tasks": found.tasks}
