"""An article's annotated sections as one document again."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from backend.domain.digests import digest
from backend.domain.sections import SECTION, Section
from backend.loop.articles.places import moved_passage, moved_span
from corpora import Document, Span
from corpora.document import Passage, Relation, answers_in_meta
from corpora.relations import CONCEPTS

# The key of `meta` that lists the sections of an article which is not whole and as it was sent, or whose
# sections have `meta` of their own.
SECTIONS = "curaloop_sections"

Part = tuple[Section, Document]


def is_edited(section: Section, document: Document) -> bool:
    return digest(document.text) != section.sent


def join(parts: Sequence[Part]) -> Document:
    """The sections that are given, in their order. No text of the others is there to pass for unannotated."""
    parts = sorted(parts, key=lambda part: part[0].number)
    text, taken = "", set[str]()
    spans: list[Span] = []
    passages: list[Passage] = []
    relations: dict[object, Relation] = {}
    listed = []
    documents = [_restored(section, document) for section, document in parts]
    shared = {k: v for k, v in documents[0].meta.items() if all(d.meta.get(k) == v for d in documents)}
    answers = {k: v for k, v in documents[0].answers.items() if all(d.answers.get(k) == v for d in documents)}
    for (section, sent), document in zip(parts, documents, strict=True):
        start = len(text)
        text += document.text + section.after
        document = _with_ids_of_its_own(document, taken, section.number)
        spans += (moved_span(span, start) for span in document.spans)
        passages += (moved_passage(passage, start) for passage in document.passages)
        for relation in document.relations:
            meant = str(relation.attributes.get(CONCEPTS))
            relations.setdefault((relation.type, relation.arguments, relation.drawn, meant), relation)
        record: dict[str, Any] = {"number": section.number, "of": section.count, "start": start}
        record |= {"end": start + len(document.text), "start_in_article": section.start}
        if is_edited(section, sent):
            record["edited"] = True
        apart = replace(document, answers={k: v for k, v in document.answers.items() if k not in answers})
        if own := {key: value for key, value in answers_in_meta(apart).meta.items() if key not in shared}:
            record["meta"] = own
        listed.append(record)
    last = parts[-1][0]
    is_plain = len(parts) == last.count and not any("edited" in r or "meta" in r for r in listed)
    return replace(
        documents[0],
        text=text if last.number == last.count else text.removesuffix(last.after),
        spans=tuple(spans),
        passages=tuple(passages),
        relations=tuple(relations.values()),
        labels=_common(document.labels for document in documents),
        relation_types=_common(document.relation_types for document in documents),
        answers=answers,
        meta=shared if is_plain else {**shared, SECTIONS: listed},
    )


def _restored(section: Section, document: Document) -> Document:
    meta = {key: value for key, value in document.meta.items() if key != SECTION}
    if is_edited(section, document):
        return replace(document, passages=_passages_after_edit(document, meta.pop("passages", ())), meta=meta)
    breaks = set(section.breaks)
    text = re.sub("\n", lambda found: " " if found.start() in breaks else "\n", document.text)
    return replace(document, text=text, meta=meta)


def _passages_after_edit(document: Document, unread: Any) -> tuple[Passage, ...]:
    """A passage for each line, since an edit leaves the old offsets wrong. `unread` are those that no longer fit."""
    kinds: list[tuple[str, Mapping[str, Any]]] = [(p.type, p.attributes) for p in document.passages] or [
        (item.get("type", ""), item.get("attributes", {}))
        for item in (unread if isinstance(unread, list) else ())
        if isinstance(item, dict)
    ]
    lines = [line.span() for line in re.finditer(r"\S(?:[^\r\n]*\S)?", document.text)] if kinds else []
    if len(kinds) != len(lines):
        kinds = [("", {})] * len(lines)
    return tuple(
        Passage(
            *line, kind, attributes={key: value for key, value in attributes.items() if key != "sentences"}
        )
        for line, (kind, attributes) in zip(lines, kinds, strict=True)
    )


def _with_ids_of_its_own(document: Document, taken: set[str], number: int) -> Document:
    """An id need only be distinct within its task. One that an earlier section has gets this one's number."""
    own = {id for id in (*(s.id for s in document.spans), *(r.id for r in document.relations)) if id}
    names: dict[str | None, str] = {}
    for id in sorted(own & taken):
        fresh = (f"{id}-s{later}" for later in count(number))
        names[id] = next(name for name in fresh if name not in taken and name not in own)
        taken.add(names[id])
    taken |= own

    def renamed(relation: Relation) -> Relation:
        arguments = tuple(names.get(id, id) if relation.drawn else id for id in relation.arguments)
        return replace(relation, id=names.get(relation.id, relation.id), arguments=arguments)

    return replace(
        document,
        spans=tuple(replace(span, id=names.get(span.id, span.id)) for span in document.spans),
        relations=tuple(map(renamed, document.relations)),
    )


def _common(each: Iterable[Collection[str] | None]) -> tuple[str, ...] | None:
    """What every section is fully annotated for."""
    first, *others = each
    if first is None or None in others:
        return None
    return tuple(name for name in first if all(name in (other or ()) for other in others))
