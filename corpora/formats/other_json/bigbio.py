"""BigBio's schema for knowledge bases, as the library `datasets` saves it."""

from typing import Any

from corpora.concepts import id_shape, normalise, split_ids
from corpora.errors import UserError
from corpora.files import limits
from corpora.formats.other_json.pubannotation import placed

_PARTS = ("id", "document_id", "passages", "entities", "events", "coreferences", "relations")


def is_record(record: dict[str, Any]) -> bool:
    return record.keys() >= {"document_id", "passages"} and "text" not in record


def as_own(record: dict[str, Any]) -> dict[str, Any]:
    """An event is a relation whose first argument is its trigger, and a coreference one without roles, as in brat."""
    text, passages = _laid_out(record["passages"])
    spans = [_span(entity) for entity in record.get("entities") or ()]
    relations = [
        {"id": item["id"], "type": item["type"], "arguments": [item["arg1_id"], item["arg2_id"]]}
        for item in record.get("relations") or ()
    ]
    for event in record.get("events") or ():
        spans.append(_span({**event["trigger"], "id": f"{event['id']}-trigger", "type": event["type"]}))
        ends = [("Trigger", spans[-1]["id"]), *((end["role"], end["ref_id"]) for end in event["arguments"])]
        relations.append(_with_roles(event["id"], event["type"], ends))
    for chain in record.get("coreferences") or ():
        relations.append(_with_roles(None, "Equiv", [("", id) for id in chain["entity_ids"]]))
    return {key: value for key, value in record.items() if key not in _PARTS} | {
        "id": record["document_id"] or record.get("id"),
        "text": text,
        "passages": passages,
        "spans": spans,
        "relations": [relation | {"drawn": True} for relation in relations],
    }


def _listed(words: Any) -> list[str]:
    return [words] if isinstance(words, str) else list(words)


def _laid_out(passages: list[dict[str, Any]]) -> tuple[str, list[dict[str, Any]]]:
    """Each passage starts at its offset, or one space after the passage before if that is further on."""
    pieces, places, length = [], [], 0
    for passage in passages:
        for words, offsets in zip(_listed(passage["text"]), passage["offsets"], strict=False):
            start = int(offsets[0]) if offsets[0] >= length else length + 1
            limits.check_length(start + len(words))
            pieces += [" " * (start - length), words]
            length = start + len(words)
            places.append({"start": start, "end": length, "type": passage.get("type")})
    return "".join(pieces), places


def _span(entity: dict[str, Any]) -> dict[str, Any]:
    if not entity["offsets"] or any(len(pair) != 2 for pair in entity["offsets"]):
        raise UserError(f"the entity {entity['id']} needs pairs of offsets.")
    concepts = [
        _concept(link["db_name"] or "", id, entity["type"])
        for link in entity.get("normalized") or ()
        for id in split_ids(str(link["db_id"] or ""))
    ]
    return placed(entity["offsets"]) | {
        "id": entity["id"],
        "label": entity["type"],
        "text": " ".join(_listed(entity["text"])),
        "concepts": concepts,
    }


def _concept(database: str, id: str, label: str) -> str:
    """An id takes its database's name, unless its shape says as much."""
    says_its_own = ":" in id or (not id.isdigit() and id_shape(normalise(id)).isalpha())
    return normalise(id if says_its_own or not database else f"{database}:{id}", label)


def _with_roles(id: str | None, type: str, ends: list[tuple[str, str]]) -> dict[str, Any]:
    roles, arguments = [role for role, _ in ends], [argument for _, argument in ends]
    return {"id": id, "type": type, "arguments": arguments, "attributes": {"roles": roles}}
