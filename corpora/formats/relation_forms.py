"""Relations in the form that a format can hold: as pairs of concepts, or as lines between mentions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from corpora.concepts import concept_set
from corpora.document import Document, Relation
from corpora.relation_mentions import best_mentions
from corpora.relations import CONCEPTS, PairedRelations, entity_relations

# Attributes of a relation: PubTator's columns past the known ones, BioC's infon for BioRED's novelty, and the
# roles of its arguments, where they are not the usual ones.
COLUMNS, NOVEL, ROLES = "columns", "novel", "roles"
SPREAD = "relations on a mention with several ids, written for each of them"


def written_pairs(found: PairedRelations) -> Iterator[tuple[Relation, Relation]]:
    """As BC5CDR and BioRED write them: each pair and type, after the first relation that stands for it."""
    # BioRED has a few relations whose end is a list such as `D1|D2`. They are written as they came.
    listing = {id(relation): relation for relation in found.ambiguous if not relation.drawn}
    whole = set(listing)
    for pair, relation in found.pairs.items():
        source = found.sources[pair][0]
        if id(source) not in whole:
            yield source, replace(relation, type=pair.type)
        elif listing.pop(id(source), None):
            yield source, replace(source, type=pair.type)


def novelty(relation: Relation) -> str | None:
    """BioRED's `Novel` or `No`, in whichever format the relation came."""
    match relation.attributes:
        case {"novel": str(value)} | {"columns": [str(value), *_]} if value in ("Novel", "No"):
            return value
    return None


def default_roles(arguments: int) -> list[str]:
    return [f"Arg{number}" for number in range(1, arguments + 1)]


def relation_roles(relation: Relation) -> list[str]:
    roles = relation.attributes.get(ROLES)
    if isinstance(roles, list) and len(roles) == len(relation.arguments):
        return [str(role) for role in roles]
    return default_roles(len(relation.arguments))


def fresh_ids(document: Document, letter: str) -> Iterator[str]:
    """Ids such as `T1` that nothing in the document has or names."""
    taken = {span.id for span in document.spans}
    taken |= {id for relation in document.relations for id in (relation.id, *relation.arguments)}
    return (id for number in count(1) if (id := f"{letter}{number}") not in taken)


def with_span_ids(document: Document) -> Document:
    """The document with an id of its own for every span. Of spans that share one, the first keeps it."""
    fresh = fresh_ids(document, "T")
    used: set[str | None] = {None}
    spans = []
    for span in document.spans:
        spans.append(replace(span, id=next(fresh)) if span.id in used else span)
        used.add(span.id)
    return replace(document, spans=tuple(spans))


def stand_ins(document: Document) -> Iterator[tuple[int, Relation]]:
    """For each relation that is not drawn, its number and a line between the mentions that best show it.

    Every span must have an id. A relation whose entities are not both mentioned gets no line.
    """
    numbers = {id(r): n for n, r in enumerate(document.relations) if not r.drawn}
    if not numbers:
        return
    found = entity_relations(document)
    wanted = [pair for pair, sources in found.sources.items() if not all(r.drawn for r in sources)]
    for pair, spans in best_mentions(document, wanted).items():
        relation, ends = found.pairs[pair], tuple(str(span.id) for span in spans)
        narrowed = (
            {CONCEPTS: [pair.first, pair.second]} if any(len(concept_set(s)) > 1 for s in spans) else {}
        )
        line = replace(relation, arguments=ends, drawn=True, attributes={**relation.attributes, **narrowed})
        yield from ((numbers[id(source)], line) for source in found.sources[pair] if not source.drawn)
