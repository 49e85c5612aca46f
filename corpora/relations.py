"""What a document's relations mean: typed pairs of entities."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import TypeVar

from corpora.concepts import split_ids
from corpora.document import Document, Relation, RelationRule, RelationRules, Span
from corpora.entities import Entity, entities_of, entity_key, is_term, mentions_by_entity
from corpora.errors import UserError
from corpora.labels import spelled, standard_label
from corpora.variants import told_apart, without_owner

T = TypeVar("T")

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
# What holds where nothing else is stated. Any other type has a direction, and joins any labels.
_STANDARD_RULES = dict.fromkeys((*BIORED_RELATION_TYPES, UNTYPED), RelationRule(directed=False)) | {
    CID: RelationRule(joins=(("Chemical", "Disease"),))
}

# Attributes of a relation: the model's probability, and the one id meant at each end of a line between spans.
SCORE = "score"
CONCEPTS = "concepts"

_STANDARD = {name.casefold(): name for name in (CID, *BIORED_RELATION_TYPES)}


def standard_type(name: str) -> str:
    """`cid` is `CID`, and `positive correlation` is `Positive_Correlation`. Any other type stays as it is."""
    return _STANDARD.get(re.sub(r"[\s-]+", "_", name.strip().casefold()), name)


def type_named(name: str, known: Collection[str]) -> str | None:
    """The one of the `known` types that a user means, whatever its letter case."""
    alike = (own for own in known if spelled(standard_type(name), [standard_type(own)]))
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


def rule_of(name: str, stated: RelationRules | None = None) -> RelationRule:
    """The type's stated rule, or else the standard one."""
    type = standard_type(name)
    return (stated or {}).get(type) or _STANDARD_RULES.get(type) or RelationRule()


def ruled(relation: Relation, labels: Sequence[str], stated: RelationRules) -> Relation:
    """A relation whose ends have these labels, as its type's stated rule has it.

    It is turned round if it fits only so, and has no type if it fits neither way. Without a direction it has two heads.
    """
    if (rule := stated.get(standard_type(relation.type))) is None:
        return relation
    if not (way := rule.way(*labels) if len(labels) == 2 and all(labels) else 1):
        return replace(relation, type=UNTYPED)
    attributes = {**relation.attributes, **({} if rule.directed else {"direction": "bi"})}
    if isinstance(meant := attributes.get(CONCEPTS), list | tuple):
        attributes[CONCEPTS] = meant[::way]
    return replace(relation, arguments=relation.arguments[::way], attributes=attributes)


def under_rules(document: Document, stated: RelationRules, *, misfits: bool = True) -> Document:
    """The document with these rules, and each relation `ruled` by them. Those that lose their type are `misfits`."""
    if not stated:
        return document
    ends, before = _Ends(document), document.relations
    after = (ruled(r, [end[0].label if end else "" for end in ends.of(r)], stated) for r in before)
    kept = (new for old, new in zip(before, after, strict=True) if misfits or old.type == new.type)
    return replace(document, relations=tuple(kept), relation_rules=stated)


@dataclass(frozen=True, slots=True, order=True)
class TypedPair:
    """A relation in the form in which it is compared: its entities' keys, sorted unless the type has a direction."""

    type: str
    first: str
    second: str

    @classmethod
    def of(cls, type: str, first: str, second: str, rules: RelationRules | None = None) -> "TypedPair":
        ends = (first, second) if rule_of(type, rules).directed else sorted((first, second))
        return cls(standard_type(type), *ends)

    def without_owners(self, rules: RelationRules) -> "TypedPair":
        """As it is where the genes of a variant are not told apart."""
        return self.of(self.type, without_owner(self.first), without_owner(self.second), rules)

    @classmethod
    def stated_by(cls, relation: Relation, rules: RelationRules | None = None) -> "TypedPair":
        """For a relation whose arguments are the keys of two entities."""
        first, second = relation.arguments
        return cls.of(relation.type, first, second, rules)

    @property
    def ends(self) -> tuple[str, str]:
        """The pair alone, without its type or direction."""
        return min(self.first, self.second), max(self.first, self.second)


def passed_on(
    said: Mapping[TypedPair, T], drawn: Collection[TypedPair], rules: RelationRules
) -> dict[TypedPair, T]:
    """What was said of a variant's bare id passes to the pairs that are `drawn` on it, in whichever genes."""
    bare = {pair: plain for pair in drawn if (plain := pair.without_owners(rules)).ends != pair.ends}
    passed = {pair: said[plain] for pair, plain in bare.items() if plain in said}
    replaced = set(bare.values()).difference(drawn)
    return passed | {pair: value for pair, value in said.items() if pair not in replaced}


@dataclass(frozen=True, slots=True)
class PairedRelations:
    """A document's relations, once for each pair and type, in the order in which they first occur."""

    # Each as a relation between entities, spelled as the document spells them.
    pairs: dict[TypedPair, Relation] = field(default_factory=dict)
    # The document's own relations that stand for each.
    sources: dict[TypedPair, list[Relation]] = field(default_factory=dict)
    # Those that make no pair because an end has no id, where only concepts are asked for.
    without_id: list[Relation] = field(default_factory=list)
    # Those that make none because they do not have two ends, or one end is another relation.
    not_binary: list[Relation] = field(default_factory=list)
    # Those that stand for several pairs, since an end has several ids and nothing says which is meant.
    ambiguous: list[Relation] = field(default_factory=list)


def entity_relations(document: Document, *, terms: bool = True) -> PairedRelations:
    """The pairs of entities that a document relates, whether or not its relations are drawn."""
    found, entities, rules = PairedRelations(), _Ends(document), document.relation_rules
    for relation in document.relations:
        if not (ends := entities.of(relation)):
            found.not_binary.append(relation)
            continue
        joined = list(product(*([e for e in end if terms or not is_term(e.key)] for end in ends)))
        if len(joined) != 1:
            (found.ambiguous if joined else found.without_id).append(relation)
        attributes = {key: value for key, value in relation.attributes.items() if key != CONCEPTS}
        for first, second in _oriented(relation, joined, rule_of(relation.type, rules)):
            key = TypedPair.of(relation.type, first.key, second.key, rules)
            found.sources.setdefault(key, []).append(relation)
            own = replace(
                relation, arguments=(first.spelling, second.spelling), drawn=False, attributes=attributes
            )
            earlier = found.pairs.get(key, replace(own, id=None) if len(joined) > 1 else own)
            found.pairs[key] = replace(earlier, attributes={**attributes, **earlier.attributes})
    return found


def concept_relations(document: Document) -> PairedRelations:
    """Those between two concepts, which are all that models learn and that PubTator's files hold."""
    return entity_relations(document, terms=False)


def typed_pairs(document: Document) -> frozenset[TypedPair]:
    return frozenset(concept_relations(document).pairs)


def _oriented(
    relation: Relation, joined: Iterable[tuple[Entity, ...]], rule: RelationRule
) -> Iterator[tuple[Entity, Entity]]:
    """A CID that was drawn from the disease still has its chemical first. A line with two heads has no order."""
    for first, second in joined:
        if rule.joins and first.label != second.label:
            is_backward = rule.way(first.label, second.label) != 1 and any(
                first.label == other or second.label == one for one, other in rule.joins if one != other
            )
        else:
            is_backward = relation.attributes.get("direction") == "bi" and second.key < first.key
        yield (second, first) if is_backward else (first, second)


def drawn_between(relation: Relation, spans: Mapping[str | None, Span]) -> tuple[Span, ...]:
    """Of these spans by their ids, the two that a relation is drawn between. Any other relation has none."""
    ends = tuple(spans[id] for id in relation.arguments if relation.drawn and id in spans)
    return ends if len(ends) == len(relation.arguments) == 2 else ()


class _Ends:
    """The entities of one document, as its relations name them."""

    def __init__(self, document: Document) -> None:
        document = told_apart(document) if document.relations else document
        self._text, self._all_spans = document.text, document.spans
        self._spans = {span.id: span for span in document.spans}

    def of(self, relation: Relation) -> list[list[Entity]]:
        """For each of its two ends, the entities that it stands for. Empty unless it has two such ends."""
        if not relation.drawn:
            return list(map(self._named, relation.arguments)) if len(relation.arguments) == 2 else []
        ends = [entities_of(span, self._text) for span in drawn_between(relation, self._spans)]
        meant = relation.attributes.get(CONCEPTS)
        if not isinstance(meant, list | tuple) or len(meant) != len(ends):
            return ends
        return [
            [entity for entity in end if entity.key == entity_key(str(name), entity.label)] or end
            for end, name in zip(ends, meant, strict=True)
        ]

    def _named(self, argument: str) -> list[Entity]:
        """BioRED has a few relations whose end is a list of ids."""
        found = []
        for name in (argument,) if argument in self._mentioned or is_term(argument) else split_ids(argument):
            known = self._mentioned.get(name) or self._mentioned.get(entity_key(name))
            known = known or self._mentioned.get(without_owner(name))
            found.append(replace(known, spelling=name) if known else Entity(entity_key(name), name, ""))
        return found

    @cached_property
    def _mentioned(self) -> dict[str, Entity]:
        """By key, by spelling and by bare number. A number that is both a gene's and a species' means the gene."""
        spans = sorted(self._all_spans, key=lambda span: standard_label(span.label) != "Species")
        found = [entity for span in spans for entity in entities_of(span, self._text)]
        bare = {e.key.partition(":")[2]: e for e in found if ":" in e.key and not is_term(e.key)}
        return bare | {e.key: e for e in found} | {e.spelling: e for e in found}


def mentions_by_concept(document: Document) -> dict[str, list[Span]]:
    """Like `mentions_by_entity`, without the terms."""
    return {key: spans for key, spans in mentions_by_entity(document).items() if not is_term(key)}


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
