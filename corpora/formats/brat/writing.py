"""Writing brat's standoff files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import Any

from corpora.document import Document, Relation, Span
from corpora.files.document_ids import FileNames, file_content
from corpora.files.json_values import dump_json
from corpora.files.losses import Losses, count_dropped
from corpora.formats.brat.configuration import Configuration
from corpora.formats.brat.names import coded_value, word
from corpora.formats.mentions import Extents, mention_text, one_line
from corpora.formats.relation_forms import COLUMNS, NOVEL, ROLES, relation_roles, stand_ins, with_span_ids
from corpora.relations import CONCEPTS, SCORE

# The attribute that holds an annotator's note.
NOTE = "note"
# brat wants `source:id`, so an id that names no source is given this one.
BARE_ID = "Concept:"
# brat shows an error for an attribute of a relation, so these go as JSON into a note of this type.
OWN_NOTE = "Curaloop"
_NOTED = (CONCEPTS, SCORE, NOVEL, COLUMNS, "direction")

_HANDLED = ("relations", "span ids", "concept ids", "concept candidates", "span attributes")


def write(documents: Iterable[Document], losses: Losses) -> Iterator[tuple[str, bytes]]:
    names, configuration = FileNames(losses), Configuration()
    for document in documents:
        count_dropped(document, losses, handled=_HANDLED)
        stem = names.stem(document)
        yield f"{stem}.txt", file_content(document.text)
        yield f"{stem}.ann", _AnnotationWriter(document, configuration, losses).content().encode()
    losses["names written with codes for the characters that brat forbids"] += len(configuration.shown)
    yield from configuration.files()


def _ids(items: Sequence[Span | Relation], letters: Sequence[str]) -> list[str]:
    """Keep the ids that are brat's already, and number the rest."""
    taken = {item.id for item in items}
    numbers = count(1)
    ids: dict[str, None] = {}
    for item, letter in zip(items, letters, strict=True):
        id = item.id or ""
        if not re.fullmatch(f"{letter}[0-9]+", id) or id in ids:
            id = next(id for id in (f"{letter}{number}" for number in numbers) if id not in taken)
        ids[id] = None
    return list(ids)


class _AnnotationWriter:
    def __init__(self, document: Document, configuration: Configuration, losses: Losses) -> None:
        self._document, self._configuration, self._losses = document, configuration, losses
        self._lines: list[str] = []
        self._numbers: Counter[str] = Counter()

    def content(self) -> str:
        spans, named = self._document.spans, with_span_ids(self._document)
        names: dict[str | None, str] = {}
        for span, key, id in zip(spans, named.spans, _ids(spans, "T" * len(spans)), strict=True):
            names[key.id] = id
            self._losses["span ids renumbered"] += span.id not in (None, id)
            self._add_span(span, id)
        self._add_relations(self._between_spans(named), names)
        return "".join(f"{line}\n" for line in self._lines)

    def _add(self, letter: str, rest: str) -> None:
        self._numbers[letter] += 1
        self._lines.append(f"{letter}{self._numbers[letter]}\t{rest}")

    def _add_span(self, span: Span, id: str) -> None:
        text, losses = self._document.text, self._losses
        extents = _cut_at_line_breaks(span.extents, text)
        losses["gaps between fragments closed, being only a line break"] += sum(
            bool(re.fullmatch(r"[\r\n]+", text[end:start])) for (_, end), (start, _) in pairwise(span.extents)
        )
        losses["labels written with _ for a space"] += word(span.label) != span.label
        label = self._configuration.name(span.label)
        self._configuration.entities.add(label)
        quoted = one_line(mention_text(text, extents))
        self._lines.append(f"{id}\t{label} {';'.join(f'{s} {e}' for s, e in extents)}\t{quoted}")
        names = {c.id: c.name for c in span.candidates if c.id in span.concepts and c.name}
        losses["concept candidates dropped"] += sum(
            c.id not in names or c.score is not None for c in span.candidates
        )
        for concept in span.concepts:
            losses["concept ids written with _ for a space"] += word(concept) != concept
            source = "" if ":" in concept and not concept.startswith(BARE_ID) else BARE_ID
            self._add("N", f"Reference {id} {source}{word(concept)}\t{one_line(names.get(concept, quoted))}")
        losses["span attributes dropped"] += self._add_attributes(span.attributes, id)

    def _add_attributes(self, attributes: Mapping[str, Any], id: str) -> int:
        """Write flags, one-word values and the note, and count the rest."""
        dropped = 0
        for name, value in attributes.items():
            if name == NOTE and isinstance(value, str):
                self._losses["line breaks in notes written as spaces"] += one_line(value) != value
                self._add("#", f"AnnotatorNotes {id}\t{one_line(value)}")
            elif word(name) == name and (value is True or (isinstance(value, str) and word(value) == value)):
                coded, values = self._configuration.name(name), [] if value is True else [coded_value(value)]
                self._add("A", " ".join((coded, id, *values)))
                self._configuration.attributes.setdefault(coded, set()).update(values)
            else:
                dropped += 1
        return dropped

    def _between_spans(self, document: Document) -> list[Relation]:
        """The document's relations, with lines between mentions in place of those between concepts."""
        lines = defaultdict(list)
        for number, line in stand_ins(document):
            lines[number].append(line)
        self._losses["relations between concepts drawn between two of their mentions"] += len(lines)
        drawn = (r for number, own in enumerate(document.relations) for r in lines.get(number, [own]))
        return list({id(relation): relation for relation in drawn}.values())

    def _add_relations(self, wanted: Sequence[Relation], names: dict[str | None, str]) -> None:
        relations = [r for r in wanted if r.drawn and r.arguments]
        while True:
            known = names.keys() | {relation.id for relation in relations}
            linked = [r for r in relations if known.issuperset(r.arguments) and _letter(r)]
            if len(linked) == len(relations):
                break
            relations = linked
        self._losses["relations dropped that are not between spans"] += len(wanted) - len(relations)
        ids = _ids(relations, [_letter(relation).replace("*", "R") for relation in relations])
        names = {relation.id: id for relation, id in zip(relations, ids, strict=True)} | names
        for relation, id in zip(relations, ids, strict=True):
            kind, *roles = map(self._configuration.name, (relation.type, *relation_roles(relation)))
            self._losses["relation types written with _ for a space"] += word(relation.type) != relation.type
            targets = [names[argument] for argument in relation.arguments]
            pairs = [f"{role}:{target}" for role, target in zip(roles, targets, strict=True)]
            rest = {key: value for key, value in relation.attributes.items() if key != ROLES}
            dropped = len(relation.extra)
            if _letter(relation) == "*":
                self._lines.append(f"*\t{kind} {' '.join(targets)}")
                self._configuration.relations.setdefault(kind, {"Arg1", "Arg2"})
                dropped += len(rest)
            else:
                if _letter(relation) == "E":
                    self._lines.append(f"{id}\t{kind}:{' '.join((targets[0], *pairs[1:]))}")
                    self._configuration.events.setdefault(kind, set()).update(
                        r.rstrip("0123456789") for r in roles[1:]
                    )
                else:
                    self._lines.append(f"{id}\t{kind} {' '.join(pairs)}")
                    self._configuration.relations.setdefault(kind, set(roles))
                if noted := {key: rest.pop(key) for key in _NOTED if key in rest}:
                    self._add("#", f"{OWN_NOTE} {id}\t{dump_json(noted)}")
                dropped += self._add_attributes(rest, id)
            self._losses["relation attributes dropped"] += dropped


def _letter(relation: Relation) -> str:
    """Which kind of line can hold a relation: an event, an equivalence, a relation, or none."""
    roles = relation_roles(relation)
    if roles[0] == "Trigger":
        return "E"
    if not any(roles) and len(roles) > 1:
        return "*"
    return "R" if len(roles) == 2 else ""


def _cut_at_line_breaks(extents: Extents, text: str) -> Extents:
    pieces: list[tuple[int, int]] = []
    for start, end in extents:
        gaps = re.finditer(r"(?<=[^\r\n])[\r\n]++(?=[^\r\n])", text[start:end])
        cuts = [start, *(start + offset for gap in gaps for offset in gap.span()), end]
        pieces += zip(cuts[::2], cuts[1::2], strict=True)
    return tuple(pieces)
