"""Scoring predicted relations against gold ones, and counting the edits that would correct them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass

from corpora.document import Document
from corpora.labels import standard_label
from corpora.relations import (
    TypedPair,
    annotated_types,
    mentions_by_concept,
    shown_types,
    standard_type,
    typed_pairs,
    undecided_pairs,
)
from corpora.scoring.intervals import f1_interval
from corpora.scoring.results import Counts, LabelScores, RelationScores


@dataclass(frozen=True, slots=True)
class RelationEdits:
    """What becomes of suggested relations when they are corrected. Each but `kept` is one edit."""

    kept: int = 0
    removed: int = 0
    retyped: int = 0
    added: int = 0

    @property
    def total(self) -> int:
        return self.removed + self.retyped + self.added

    def __add__(self, other: "RelationEdits") -> "RelationEdits":
        return RelationEdits(
            self.kept + other.kept,
            self.removed + other.removed,
            self.retyped + other.retyped,
            self.added + other.added,
        )


def relation_edits(gold: Set[TypedPair], suggested: Set[TypedPair]) -> RelationEdits:
    """A pair that has the wrong type, or the wrong direction, is retyped."""
    wrong, lacking = (Counter(pair.ends for pair in side) for side in (suggested - gold, gold - suggested))
    retyped = (wrong & lacking).total()
    return RelationEdits(len(gold & suggested), wrong.total() - retyped, retyped, lacking.total() - retyped)


def relation_scores(
    documents: Iterable[tuple[Document, Document | None]],
    types: Collection[str] | None = None,
    *,
    bootstrap: int = 0,
    seed: int = 0,
) -> RelationScores | None:
    """Score each gold document's prediction, if it has one. None if the gold annotates none of these `types`.

    A gold document is scored for its `relation_types`. One that states none is scored for every type, provided
    that some such document has a relation.
    """
    paired = list(documents)
    asked = None if types is None else frozenset(map(standard_type, types))
    shows_any = bool(shown_types(gold for gold, _ in paired))
    by_pair, by_type = [], []
    for gold, predicted in paired:
        wanted, found = typed_pairs(gold), typed_pairs(predicted) if predicted else frozenset()
        if gold.relation_types is None:
            scored, undecided = asked if shows_any else frozenset(), frozenset[tuple[str, str]]()
        else:
            annotated = annotated_types(gold)
            scored, undecided = annotated if asked is None else annotated & asked, undecided_pairs(gold)
        if scored is not None and not scored:
            continue
        wanted, found = (
            frozenset(p for p in side if (scored is None or p.type in scored) and p.ends not in undecided)
            for side in (wanted, found)
        )
        labels = (_labels(predicted) if predicted else {}) | _labels(gold)
        by_pair.append(_counts(*({p.ends: _joined(p, labels) for p in side} for side in (wanted, found))))
        by_type.append(_counts(*({p: p.type for p in side} for side in (wanted, found))))
    if not by_pair:
        return None
    return RelationScores(_summed(by_pair, bootstrap, seed), _summed(by_type, bootstrap, seed))


def _labels(document: Document) -> dict[str, str]:
    return {id: standard_label(spans[0].label) for id, spans in mentions_by_concept(document).items()}


def _joined(pair: TypedPair, labels: Mapping[str, str]) -> str:
    return "-".join(sorted(labels.get(id, "Unmentioned") for id in pair.ends))


def _counts(
    gold: Mapping[TypedPair, str] | Mapping[tuple[str, str], str],
    predicted: Mapping[TypedPair, str] | Mapping[tuple[str, str], str],
) -> dict[str, Counts]:
    """Each side gives the name under which each of its items is counted."""
    counts: defaultdict[str, Counts] = defaultdict(Counts)
    for item, name in gold.items():
        counts[name] += Counts(tp=1) if item in predicted else Counts(fn=1)
    for item, name in predicted.items():
        counts[name] += Counts(fp=int(item not in gold))
    return counts


def _summed(documents: Collection[Mapping[str, Counts]], bootstrap: int, seed: int) -> LabelScores:
    names = sorted({name for counts in documents for name in counts})
    return LabelScores(
        {name: sum((counts[name] for counts in documents if name in counts), Counts()) for name in names},
        interval=f1_interval([sum(counts.values(), Counts()) for counts in documents], bootstrap, seed),
    )
