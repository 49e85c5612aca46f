"""What a file said of its relations beyond their lines, such as BioRED's novelty. It travels in the task's `meta`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from corpora.concepts import concept_set, normalise
from corpora.document import Document, Relation, Span
from corpora.errors import UserError
from corpora.formats.jsonl.records import with_fields
from corpora.formats.label_studio.items import Item
from corpora.formats.label_studio.writing import STAND_INS
from corpora.relations import CONCEPTS, SCORE


def restore_lines(document: Document, extras: Item) -> Document:
    """Give lines the attributes that they were written with, unless a curator has changed their type or concepts."""
    written: dict[tuple[str, frozenset[str]], list[Relation]] = defaultdict(list)
    try:
        relations = with_fields(document, {"relations": extras["fields"]["relations"]}).relations
        for relation in relations:
            written[relation.type, frozenset(relation.arguments)].append(relation)
        for number, type, *ends in extras.get(STAND_INS, ()):
            written[type, frozenset(ends)].append(relations[number])
    except (LookupError, TypeError, ValueError, UserError):
        return document
    spans = {span.id: span for span in document.spans}

    def restored(line: Relation) -> list[Relation]:
        ends = [spans[id] for id in line.arguments]
        found = (new for old in written[line.type, frozenset(line.arguments)] for new in _as(line, ends, old))
        return list(found) or [line]

    return replace(document, relations=tuple(new for line in document.relations for new in restored(line)))


def _as(line: Relation, ends: list[Span], written: Relation) -> Iterator[Relation]:
    """The line as this relation, if it still joins the same spans or concepts."""
    # A line that was derived is on the screen now, where a curator can erase it.
    known = {k: value for k, value in written.attributes.items() if k not in (SCORE, "direction", "derived")}
    if written.drawn:
        if written.arguments == line.arguments:
            yield replace(line, attributes={**known, **line.attributes})
        return
    for pair in (written.arguments, written.arguments[::-1]) if len(written.arguments) == 2 else ():
        if all(normalise(id, end.label) in concept_set(end) for id, end in zip(pair, ends, strict=True)):
            narrowed = {CONCEPTS: list(pair)} if any(len(end.concepts) > 1 for end in ends) else {}
            yield replace(line, attributes={**known, **narrowed, **line.attributes})
            return
