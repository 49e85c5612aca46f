"""What a datasheet says about a corpus's relations."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from corpora import Document
from corpora.relations import annotated_types, concept_relations


@dataclass(frozen=True, slots=True)
class TypeCounts:
    """`documents` are those annotated for the type. A pair is counted once in each document that has it."""

    documents: int
    relations: int
    distinct_pairs: int


@dataclass(frozen=True, slots=True)
class RelationCounts:
    """`total` are those between concepts. Lines `without_id` join no concepts, and `ambiguous` ones several pairs.

    `suggested` says what became of the relations that curators were shown.
    """

    total: int
    types: Mapping[str, TypeCounts]
    without_id: int
    ambiguous: int
    dropped: int
    suggested: Mapping[str, int]


def relation_counts(
    held: Sequence[Document], whole: Iterable[Document], suggested: Mapping[str, int]
) -> RelationCounts:
    """`held` is what the format has a place for of the `whole` documents."""
    found = list(map(concept_relations, held))
    pairs = [pair for own in found for pair in own.pairs]
    annotated = Counter(
        name
        for document, own in zip(held, found, strict=True)
        for name in annotated_types(document).union(pair.type for pair in own.pairs)
    )
    every, distinct = (Counter(pair.type for pair in some) for some in (pairs, set(pairs)))
    return RelationCounts(
        total=len(pairs),
        types={name: TypeCounts(annotated[name], every[name], distinct[name]) for name in sorted(annotated)},
        without_id=sum(len(own.without_id) for own in found),
        ambiguous=sum(len(own.ambiguous) for own in found),
        dropped=sum(len(d.relations) for d in whole) - sum(len(d.relations) for d in held),
        suggested=suggested,
    )
