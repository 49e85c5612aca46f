"""Relations between spans, as the lines that Label Studio draws between regions."""

from collections.abc import Iterable, Sequence
from typing import Any

from corpora.document import Relation
from corpora.formats.label_studio.items import MARK
from corpora.relations import CONCEPTS, UNTYPED, rule_of


def write_lines(relations: Iterable[Relation]) -> list[dict[str, Any]]:
    """One item for each ordered pair of regions, with all its types: Label Studio drops a second item."""
    relations = list(relations)
    directed = {relation.arguments for relation in relations if rule_of(relation.type).directed}
    items: dict[tuple[str, ...], dict[str, Any]] = {}
    for relation in relations:
        ends = relation.arguments
        if ends not in directed and ends[::-1] in directed:
            ends = ends[::-1]
        item = items.setdefault(
            ends, {"type": "relation", "from_id": ends[0], "to_id": ends[1], "direction": "bi", "labels": []}
        )
        if relation.attributes.get("direction") != "bi":
            item["direction"] = "right"
        if relation.type and relation.type not in item["labels"]:
            item["labels"].append(relation.type)
    return list(items.values())


def write_explicit_lines(relations: Sequence[Relation]) -> list[dict[str, Any]]:
    """As `write_lines`, but a line on a mention with several ids says which of them each of its types is about."""
    items = write_lines(relations)
    by_ends: dict[tuple[str, ...], dict[str, Any]] = {
        (item["from_id"], item["to_id"]): item for item in items
    }
    for relation in relations:
        if meant := relation.attributes.get(CONCEPTS):
            way = 1 if relation.arguments in by_ends else -1
            mark = by_ends[relation.arguments[::way]].setdefault(MARK, {CONCEPTS: []})
            mark[CONCEPTS].append([relation.type or UNTYPED, *meant[::way]])
    return items
