"""What a document's relations mean: typed pairs of concepts."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from corpora.concepts import concept_set, normalise, split_ids
from corpora.document import Document, Relation, Span
from corpora.errors import UserError
from corpora.labels import standard_label

CID = "CID"
BIORED_RELATION_TYPES = (
    "Association",
    "Positive_Correlation",
    "Negative_Correlation",
    "Bind",
    "Cotreatment",
    "Comparison",
    "Drug_Interaction",
    "Conversion",
)
# The type of a line that was drawn and given none.
UNTYPED = "related"
ALL_TYPES = "all"
# The labels that a type joins, in order. Any other type may join any labels.
JOINED_LABELS = {CID: ("Chemical", "Disease")}

# Attributes of a relation: the model's probability, and the one id meant at each end of a line between spans.
SCORE = "score"
CONCEPTS = "concepts"

_STANDARD = {name.casefold(): name for name in (CID, *BIORED_RELATION_TYPES)}


def standard_type(name: str) -> str:
    """`cid` is `CID`, and `positive correlation` is `Positive_Correlation`. Any other type stays as it is."""
    return _STANDARD.get(re.sub(r"[\s-]+", "_", name.strip().casefold()), name)


def type_named(name: str, known: Collection[str]) -> str | None:
    """The one of the `known` types that a user means, whatever its letter case."""
    alike = (own for own in known if standard_type(own).casefold() == standard_type(name).casefold())
    return name if name in known else next(alike, None)


def chosen_types(names: Iterable[str], known: Collection[str], owner: str) -> tuple[str, ...]:
    """The `known` types that a user asks for, by name or as `ALL_TYPES`."""
    chosen: list[str] = []
    for name in names:
        own = type_named(name, known)
        if not own and name.casefold() != ALL_TYPES:
            raise UserError(f"{owner} has no relation {name!r}. It has: {', '.join(known) or 'none'}.")
        chosen += [own] if own else known
    return tuple(dict.fromkeys(chosen))


def is_directed(name: str) -> bool:
    """Whether the order of the arguments matters. It does for every type but BioRED's and `UNTYPED`."""
    return standard_type(name) not in (*BIORED_RELATION_TYPES, UNTYPED)


@dataclass(frozen=True, slots=True, order=True)
class TypedPair:
    """A relation in the form in which it is compared: normalised ids, sorted unless the type has a direction."""

    type: str
    first: str
    second: str

    @classmethod
    def of(cls, type: str, first: str, second: str) -> "TypedPair":
        return cls(standard_type(type), *((first, second) if is_directed(type) else sorted((first, second))))

    @property
    def ends(self) -> tuple[str, str]:
        """The pair alone, without its type or direction."""
        return min(self.first, self.second), max(self.first, self.second)


@dataclass(frozen=True, slots=True)
class ConceptRelations:
    """A document's relations, once for each pair and type, in the order in which they first occur."""

    # Each as a relation between concept ids that are spelled as the document spells them.
    pairs: Mapping[TypedPair, Relation]
    # The document's own relations that stand for each.
    sources: Mapping[TypedPair, tuple[Relation, ...]]
    # Those that make no pair because a mention at one end has no id.
    without_id: tuple[Relation, ...] = ()
    # Those that make none because they do not have two ends, or one end is another relation.
    not_binary: tuple[Relation, ...] = ()
    # Those that stand for several pairs, since an end has several ids and nothing says which is meant.
    ambiguous: tuple[Relation, ...] = ()


@dataclass(frozen=True, slots=True)
class _End:
    concept: str
    spelling: str
    label: str


def concept_relations(document: Document) -> ConceptRelations:
    """Read the relations of a document, whether they join span ids or concept ids."""
    if not document.relations:
        return ConceptRelations({}, {})
    ends = _Ends(document.spans)
    relation_ids = {relation.id for relation in document.relations}
    pairs: dict[TypedPair, Relation] = {}
    sources: dict[TypedPair, list[Relation]] = {}
    without_id, not_binary, ambiguous = [], [], []
    for relation in document.relations:
        if len(relation.arguments) != 2 or any(
            argument in relation_ids and not ends.knows(argument) for argument in relation.arguments
        ):
            not_binary.append(relation)
            continue
        joined = list(product(*ends.of(relation)))
        if not joined:
            without_id.append(relation)
        elif len(joined) > 1:
            ambiguous.append(relation)
        attributes = {key: value for key, value in relation.attributes.items() if key != CONCEPTS}
        for first, second in _oriented(relation, joined):
            key = TypedPair.of(relation.type, first.concept, second.concept)
            sources.setdefault(key, []).append(relation)
            own = replace(relation, arguments=(first.spelling, second.spelling), attributes=attributes)
            earlier = pairs.get(key, replace(own, id=None) if len(joined) > 1 else own)
            pairs[key] = replace(earlier, attributes={**attributes, **earlier.attributes})
    by_pair = {pair: tuple(own) for pair, own in sources.items()}
    return ConceptRelations(pairs, by_pair, tuple(without_id), tuple(not_binary), tuple(ambiguous))


def typed_pairs(document: Document) -> frozenset[TypedPair]:
    return frozenset(concept_relations(document).pairs)


def _oriented(relation: Relation, joined: Iterable[tuple[_End, ...]]) -> Iterator[tuple[_End, _End]]:
    """A CID that was drawn from the disease still has its chemical first. A line with two heads has no order."""
    labels = JOINED_LABELS.get(standard_type(relation.type))
    for first, second in joined:
        if labels and first.label != second.label:
            is_backward = first.label == labels[1] or second.label == labels[0]
        else:
            is_backward = relation.attributes.get("direction") == "bi" and second.concept < first.concept
        yield (second, first) if is_backward else (first, second)


class _Ends:
    """The concepts that the arguments of a document's relations stand for."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._spans = {span.id: span for span in spans}
        # A bare number that is both a gene's and a species' means the gene.
        ordered = sorted(spans, key=lambda span: standard_label(span.label) != "Species")
        mentioned = [end for span in ordered for end in self._of_span(span)]
        self._spelled = {end.spelling: end for end in mentioned}
        self._bare = {end.concept.partition(":")[2]: end for end in mentioned if ":" in end.concept}
        self._normalised = {end.concept: end for end in mentioned}

    def knows(self, argument: str) -> bool:
        return argument in self._spans or argument in self._spelled

    def of(self, relation: Relation) -> list[list[_End]]:
        arguments = relation.arguments
        # BioC numbers its spans, and BioRED's genes are numbers too.
        if all(id in self._spelled for id in arguments):
            return [[self._spelled[id]] for id in arguments]
        are_spans = all(id in self._spans for id in arguments)
        ends = [
            self._of_span(self._spans[id])
            if are_spans or (id in self._spans and id not in self._spelled)
            else self._of_ids(id)
            for id in arguments
        ]
        meant = relation.attributes.get(CONCEPTS)
        if isinstance(meant, list | tuple) and len(meant) == len(ends):
            return [
                [end for end in side if end.concept == normalise(str(id), end.label)] or side
                for side, id in zip(ends, meant, strict=True)
            ]
        return ends

    def _of_ids(self, argument: str) -> list[_End]:
        ends = []
        for id in (argument,) if argument in self._spelled else split_ids(argument):
            known = self._spelled.get(id) or self._normalised.get(normalise(id)) or self._bare.get(id)
            ends.append(replace(known, spelling=id) if known else _End(normalise(id), id, ""))
        return ends

    @staticmethod
    def _of_span(span: Span) -> list[_End]:
        label = standard_label(span.label)
        return list({(c := normalise(id, label)): _End(c, id, label) for id in span.concepts}.values())


def mentions_by_concept(spans: Iterable[Span]) -> dict[str, list[Span]]:
    """The spans of each normalised id, in the order of the text."""
    mentions: dict[str, list[Span]] = {}
    for span in sorted(spans, key=lambda span: (span.start, span.end)):
        for concept in sorted(concept_set(span)):
            mentions.setdefault(concept, []).append(span)
    return mentions


def shown_types(documents: Iterable[Document]) -> set[str]:
    """The types of the relations in those documents that state no `relation_types`."""
    return {r.type for d in documents if d.relation_types is None for r in d.relations if r.type}


def with_relation_types(source: Iterable[Document]) -> list[Document]:
    """The documents of one source. Those that state no `relation_types` get all that the source shows, if any."""
    documents = list(source)
    shown = tuple(sorted(shown_types(documents)))
    return [replace(d, relation_types=shown) if shown and d.relation_types is None else d for d in documents]


def annotated_types(document: Document) -> frozenset[str]:
    """The types, as `TypedPair` spells them, of which the document is known to hold every relation."""
    return frozenset(map(standard_type, document.relation_types or ()))


def undecided_pairs(document: Document) -> frozenset[tuple[str, str]]:
    """The `ends` that are `UNTYPED` where types are expected. They are neither right nor wrong for other types."""
    if UNTYPED in annotated_types(document):
        return frozenset()
    return frozenset(pair.ends for pair in typed_pairs(document) if pair.type == UNTYPED)
