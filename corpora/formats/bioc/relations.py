"""BioC's relations. Infons name the two concepts, and nodes name the mentions where those are known."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from math import isfinite
from typing import Any

from corpora.concepts import named_concept
from corpora.document import Document, Relation, Span
from corpora.files.losses import Losses
from corpora.formats.bioc.infons import as_infons, legal
from corpora.formats.relation_forms import (
    NOVEL,
    ROLES,
    SPREAD,
    default_roles,
    fresh_ids,
    novelty,
    relation_roles,
    written_pairs,
)
from corpora.relations import (
    BIORED_RELATION_TYPES,
    CID,
    CONCEPTS,
    SCORE,
    annotated_types,
    concept_relations,
    standard_type,
)
from corpora.variants import without_owner

# BC5CDR names a relation's two concepts by their labels, BioRED by their number, and PubTator 3 as roles.
_BC5CDR, _BIORED, _PUBTATOR = ("Chemical", "Disease"), ("entity1", "entity2"), ("role1", "role2")


def read_relations(items: Iterable[Mapping[str, Any]], spans: Sequence[Span]) -> tuple[Relation, ...]:
    by_id = {span.id: span for span in spans}
    return tuple(_relation(item, spans, by_id) for item in items)


def _relation(item: Mapping[str, Any], spans: Sequence[Span], by_id: Mapping[str | None, Span]) -> Relation:
    attributes = dict(item.get("infons") or {})
    kind = str(attributes.pop("type", None) or attributes.pop("relation", None) or "")
    id = None if item.get("id") in (None, "") else str(item["id"])
    if all(concepts := [named_concept(_role_concept(attributes.get(key)), spans) for key in _PUBTATOR]):
        # PubTator 3's one node counts annotations by their position, and names none of them.
        attributes = {key: value for key, value in attributes.items() if key not in _PUBTATOR}
        with suppress(KeyError, TypeError, ValueError):
            if isfinite(score := float(attributes[SCORE])):
                attributes[SCORE] = score
        return Relation(kind, tuple(concepts), id=id, attributes=attributes)
    nodes = item.get("nodes") or ()
    arguments = [str(node["refid"]) for node in nodes]
    roles = [node.get("role") or "" for node in nodes]
    if any(roles) and roles != default_roles(len(roles)):
        attributes[ROLES] = roles
    keys = next((keys for keys in (_BC5CDR, _BIORED) if attributes.keys() >= set(keys)), None)
    if keys and len(nodes) in (0, 2):
        concepts = [str(attributes.pop(key)) for key in keys]
        if not nodes:
            arguments = concepts
        elif [by_id[id].concepts for id in arguments if id in by_id] != [(id,) for id in concepts]:
            attributes[CONCEPTS] = concepts
    return Relation(kind, tuple(arguments), drawn=bool(nodes), id=id, attributes=attributes)


def _role_concept(role: object) -> str:
    """PubTator 3 gives a role as an object in JSON, and as `Chemical|MESH:D014859` in XML."""
    if isinstance(role, Mapping):
        return str(role.get("identifier") or role.get("accession") or "")
    return role.partition("|")[2] if isinstance(role, str) else ""


def write_relations(document: Document, losses: Losses) -> list[dict[str, Any]]:
    """One item for each pair of concepts and type, and one for each relation that makes no pair."""
    found = concept_relations(document)
    # Only under these types does a reader count on ids. Others, such as a drug's dose, may well join bare spans.
    of_concepts = {CID, *BIORED_RELATION_TYPES, *annotated_types(document)}
    losses["relations written between spans only, since a mention at one end has no concept id"] += sum(
        standard_type(relation.type) in of_concepts for relation in found.without_id
    )
    losses[SPREAD] += sum(r.drawn and standard_type(r.type) in of_concepts for r in found.ambiguous)
    fresh, pairs = fresh_ids(document, "R"), defaultdict(list)
    for source, pair in written_pairs(found):
        pairs[id(source)].append(pair)
    paired = {id(source) for sources in found.sources.values() for source in sources}
    named = {argument for relation in found.not_binary for argument in relation.arguments}
    spans = {span.id: span for span in document.spans}
    items = []
    for relation in document.relations:
        written = pairs.pop(id(relation), [])
        for pair in written:
            nodes = _nodes_in_order(relation, pair, spans) if relation.drawn else []
            items.append({"id": legal(pair.id or next(fresh)), "infons": _pair_infons(pair), "nodes": nodes})
        if id(relation) not in paired or (relation.id in named and all(r.id != relation.id for r in written)):
            infons = as_infons(relation.attributes) | {"type": legal(relation.type)}
            items.append(
                {"id": legal(relation.id or next(fresh)), "infons": infons, "nodes": _nodes(relation)}
            )
    return items


def _pair_infons(relation: Relation) -> dict[str, str]:
    key, ends = ("relation", _BC5CDR) if relation.type == CID else ("type", _BIORED)
    infons = {key: legal(relation.type), **dict(zip(ends, map(legal, relation.arguments), strict=True))}
    if novel := novelty(relation):
        infons[NOVEL] = novel
    if isinstance(score := relation.attributes.get(SCORE), float):
        infons[SCORE] = str(score)
    return infons | {k: v for k, v in as_infons(relation.attributes).items() if k not in (*infons, "type")}


def _nodes(relation: Relation) -> list[dict[str, str]]:
    ends = zip(relation.arguments, relation_roles(relation), strict=True)
    return [{"refid": legal(argument), "role": legal(role)} for argument, role in ends if relation.drawn]


def _nodes_in_order(line: Relation, pair: Relation, spans: Mapping[str | None, Span]) -> list[dict[str, str]]:
    """A CID that was drawn from its disease is written from its chemical."""
    nodes = _nodes(line)
    if without_owner(pair.arguments[0]) not in spans[line.arguments[0]].concepts:
        nodes[0]["refid"], nodes[1]["refid"] = nodes[1]["refid"], nodes[0]["refid"]
    return nodes
