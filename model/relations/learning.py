"""Deciding what a set of documents teaches a relation model: new families, and adjustments to those it has."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from corpora.document import Document, text_hash
from corpora.entities import mentions_by_entity
from corpora.progress import Progress
from corpora.relations import (
    annotated_types,
    entity_relations,
    rule_of,
    with_relation_types,
)
from model.relations.family import Adjustment, Family, RelationClass, joins_of
from model.relations.features.pairs import Join
from model.relations.judging import Judging, model_labels
from model.relations.weights import Linear

# A new family needs relations in so many documents.
_FEWEST_DOCUMENTS = 3
# Two types are not alternatives if this share of the rarer one's pairs has both.
_SHARED_PAIRS = 0.2


def learn_families(
    parent: tuple[Family, ...],
    sources: Iterable[Iterable[Document]],
    corrections: Iterable[Document],
    exclude: Collection[str],
    seed: int,
    progress: Progress,
    language: str,
    wording: Linear | None = None,
) -> tuple[Family, ...]:
    corpora = [document for source in sources for document in with_relation_types(source)]
    corrections = list(corrections)
    barred = {text_hash(d.text) for d in (*corpora, *corrections) if d.split == "test"}.union(exclude)
    covered: dict[str, frozenset[str]] = {}
    corrections, corpora = (list(_usable(some, barred, covered)) for some in (corrections, corpora))
    if not corpora and not corrections:
        return parent
    steps = count(1)
    wording = wording or next((family.wording for family in parent if family.wording), None)
    lessons = _Lessons(seed, language, wording, lambda: progress("Learning relations", next(steps), None))
    stated = frozenset().union(*map(annotated_types, corrections))
    kept = [_without_corrections(family, stated) for family in parent]
    lasting = [family for family in kept if not family.from_corrections]
    own = [family for family in kept if family.from_corrections and stated.isdisjoint(family.types)]
    lasting = lessons.teach(lasting, corpora, from_corrections=False)
    # A type that a corpus now teaches is no longer the project's own.
    own = [family for family in own if all(set(family.types).isdisjoint(other.types) for other in lasting)]
    return *lessons.teach(lasting, corrections, from_corrections=True), *own


def learn_wording(documents: Sequence[Document], types: Sequence[str]) -> Linear:
    """How sentences word each of these effects, the first two of which are a rise and a fall. Families read it."""
    from model.relations.family_training import right_classes, train_wording

    joins = tuple(sorted(joins_of([own for group in new_classes((), documents) for own in group])))
    inputs = Judging((), documents).inputs(joins, 0)
    assert inputs
    classes = [RelationClass(name, False, joins) for name in types]
    return train_wording(inputs, right_classes(classes, inputs.batch, documents))


def _usable(
    documents: Iterable[Document], barred: Collection[str], covered: dict[str, frozenset[str]]
) -> Iterator[Document]:
    """The documents, each for those of its types for which no earlier copy of its text was taken."""
    for document in documents:
        if document.relation_types and (key := text_hash(document.text)) not in barred:
            types = annotated_types(document) - covered.get(key, frozenset())
            covered[key] = types.union(covered.get(key, ()))
            if types:
                yield replace(document, relation_types=tuple(sorted(types)))


def _without_corrections(family: Family, types: frozenset[str]) -> Family:
    kept = (own for own in family.adjustments if not own.from_corrections or types.isdisjoint(own.types))
    return replace(family, adjustments=tuple(kept))


@dataclass(frozen=True)
class _Lessons:
    seed: int
    language: str
    wording: Linear | None
    tick: Callable[[], None]

    def teach(
        self, families: Sequence[Family], documents: Sequence[Document], *, from_corrections: bool
    ) -> list[Family]:
        """These families, adjusted, and then those that the documents' other relations call for."""
        taught = [self._adjusted(family, families, documents, from_corrections) for family in families]
        for classes in new_classes(families, documents):
            usable = [d for d in documents if annotated_types(d).issuperset(own.type for own in classes)]
            if family := self._new(classes, families, usable, from_corrections):
                seen = frozenset(() if from_corrections else (text_hash(d.text) for d in usable))
                taught.append(
                    replace(family, stacked_on=len(families), from_corrections=from_corrections, seen=seen)
                )
        return taught

    def _new(
        self,
        classes: tuple[RelationClass, ...],
        earlier: Sequence[Family],
        documents: Sequence[Document],
        from_corrections: bool,
    ) -> Family | None:
        from model.relations.family_training import right_classes, train_family

        if not (
            inputs := Judging(earlier, documents, None, self.language).inputs(
                joins_of(classes), len(earlier), self.wording
            )
        ):
            return None
        right = right_classes(classes, inputs.batch, documents, terms=from_corrections)
        if len(set(inputs.batch.document_of[inputs.batch.first[~right[:, 0]]])) < _FEWEST_DOCUMENTS:
            return None
        return train_family(classes, inputs, right, self.seed, self.tick)

    def _adjusted(
        self,
        family: Family,
        families: Sequence[Family],
        documents: Sequence[Document],
        from_corrections: bool,
    ) -> Family:
        from model.relations.family_training import right_classes, train_adjustment

        documents = [
            document
            for document in documents
            if not annotated_types(document).isdisjoint(family.types)
            and (from_corrections or text_hash(document.text) not in family.seen)
        ]
        if not (judged := Judging(families, documents, None, self.language).judged(family)):
            return family
        self.tick()
        right = right_classes(family.classes, judged[0].batch, documents, terms=from_corrections)
        types = frozenset().union(*map(annotated_types, documents)).intersection(family.types)
        weights = train_adjustment(judged[0], right, family.adjusted(*judged))
        adjustment = Adjustment(tuple(sorted(types)), weights, from_corrections)
        seen = family.seen.union(() if from_corrections else (text_hash(d.text) for d in documents))
        return replace(family, adjustments=(*family.adjustments, adjustment), seen=seen)


def new_classes(families: Sequence[Family], documents: Sequence[Document]) -> list[tuple[RelationClass, ...]]:
    """The classes that no family has, grouped into families."""
    known = {(own.type, own.is_backward, join) for f in families for own in f.classes for join in own.joins}
    labels = model_labels(documents)
    joins: defaultdict[tuple[str, bool], set[Join]] = defaultdict(set)
    pairs: defaultdict[str, set[tuple[int, tuple[str, str]]]] = defaultdict(set)
    for number, document in enumerate(documents):
        mentions = mentions_by_entity(document)
        ranks = {id: (labels[spans[0].label], spans[0].start) for id, spans in mentions.items()}
        for pair in entity_relations(document).pairs:
            if pair.type in annotated_types(document) and len(ranks.keys() & pair.ends) == 2:
                first, second = ranks[pair.first], ranks[pair.second]
                rule = rule_of(pair.type, document.relation_rules)
                join = min(first, second)[0], max(first, second)[0]
                is_backward = rule.directed and second < first
                if (pair.type, is_backward, join) not in known and rule.way(*join):
                    joins[pair.type, is_backward].add(join)
                    pairs[pair.type].add((number, pair.ends))
    classes = sorted(RelationClass(*key, tuple(sorted(some))) for key, some in joins.items())
    return [tuple(own for own in classes if own.type in group) for group in _alternatives(pairs, documents)]


def _alternatives(
    pairs: Mapping[str, set[tuple[int, tuple[str, str]]]], documents: Sequence[Document]
) -> list[list[str]]:
    """Group the types that the same documents annotate, and that seldom share a pair."""
    annotated = list(map(annotated_types, documents))

    def compete(one: str, other: str) -> bool:
        rarer = min(len(pairs[one]), len(pairs[other]))
        are_together = all((one in types) == (other in types) for types in annotated)
        return are_together and len(pairs[one] & pairs[other]) <= _SHARED_PAIRS * rarer

    groups: list[list[str]] = []
    for name in sorted(pairs):
        if group := next((group for group in groups if all(compete(name, other) for other in group)), None):
            group.append(name)
        else:
            groups.append([name])
    return groups
