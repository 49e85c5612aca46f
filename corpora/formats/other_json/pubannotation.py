"""PubAnnotation's JSON, which TextAE also writes."""

import re
from typing import Any

from corpora.errors import UserError

# A discontinuous mention may be written as a chain of denotations, all but one of them with this label.
_FRAGMENT, _CHAINED = "_FRAGMENT", "_lexicallyChainedTo"
_CONCEPT = re.compile(r"(?:.*[_:])?(?:id|identifier)|resolved_to", re.IGNORECASE)


def is_record(record: dict[str, Any]) -> bool:
    return "denotations" in record or record.keys() >= {"sourcedb", "sourceid"}


def as_own(record: dict[str, Any]) -> dict[str, Any]:
    fields = dict(record)
    tracks = [track for track in fields.pop("tracks", None) or () if track.get("denotations")]
    if len(tracks) + bool(fields.get("denotations")) > 1:
        projects = ", ".join(str(track.get("project")) for track in tracks)
        raise UserError(f"it holds the annotations of several projects ({projects}). Download one project's.")
    fields |= tracks[0] if tracks else {}
    spans = {item.get("id", n): _span(item) for n, item in enumerate(fields.pop("denotations", None) or ())}
    links = fields.pop("relations", None) or ()
    _join_chains(spans, {link["obj"]: link["subj"] for link in links if link["pred"] == _CHAINED})
    relations = {
        link.get("id", n): {
            "id": link.get("id"),
            "type": link["pred"],
            "arguments": [link["subj"], link["obj"]],
            "drawn": True,
        }
        for n, link in enumerate(links)
        if link["pred"] != _CHAINED
    }
    for said in (*(fields.pop("attributes", None) or ()), *(fields.pop("modifications", None) or ())):
        # A modification, such as Negation, has its subject where an attribute has its value.
        subject, value = (said["subj"], said["obj"]) if "subj" in said else (said["obj"], True)
        if subject in spans and isinstance(value, str) and _CONCEPT.fullmatch(said["pred"]):
            spans[subject].setdefault("concepts", []).append(value)
        elif owner := spans.get(subject) or relations.get(subject):
            owner.setdefault("attributes", {})[said["pred"]] = value
    if fields.get("id") is None:
        fields["id"] = fields.pop("sourceid", None)
    return fields | {"spans": list(spans.values()), "relations": list(relations.values())}


def _span(item: dict[str, Any]) -> dict[str, Any]:
    places = item["span"] if isinstance(item["span"], list) and item["span"] else [item["span"]]
    return {"id": item.get("id"), "label": item["obj"]} | placed([[p["begin"], p["end"]] for p in places])


def placed(extents: list[list[int]]) -> dict[str, Any]:
    ends = {"start": min(start for start, _ in extents), "end": max(end for _, end in extents)}
    return ends | {"fragments": sorted(extents) if len(extents) > 1 else None}


def _join_chains(spans: dict[Any, dict[str, Any]], following: dict[Any, Any]) -> None:
    for id in [id for id in following if spans[id]["label"] == _FRAGMENT]:
        while following[id] not in spans and following[id] in following and following[id] != id:
            following[id] = following.pop(following[id])
        pieces = spans.pop(id), spans[following[id]]
        pieces[1].update(placed([e for s in pieces for e in s["fragments"] or [[s["start"], s["end"]]]]))
