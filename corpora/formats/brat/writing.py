"""Writing brat's standoff files, and the configuration with which brat opens them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import Any

from corpora.document import Document, Relation, Span
from corpora.files.document_ids import FileNames, file_content
from corpora.files.losses import Losses, count_dropped
from corpora.formats.mentions import Extents, mention_text, one_line
from corpora.formats.roles import relation_roles

# The attribute that holds an annotator's note.
NOTE = "note"
# brat wants `source:id`, so an id that names no source is given this one.
BARE_ID = "Concept:"

_HANDLED = ("relations", "span ids", "concept ids", "concept candidates", "span attributes")


def write(documents: Iterable[Document], losses: Losses) -> Iterator[tuple[str, bytes]]:
    names, configuration = FileNames(losses), _Configuration()
    for document in documents:
        count_dropped(document, losses, handled=_HANDLED)
        stem = names.stem(document)
        yield f"{stem}.txt", file_content(document.text)
        yield f"{stem}.ann", _AnnotationWriter(document, configuration, losses).content().encode()
    yield "annotation.conf", configuration.content().encode()


def _word(name: str) -> str:
    return re.sub(r"\s", "_", name) or "_"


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


class _Configuration:
    def __init__(self) -> None:
        self.entities: set[str] = set()
        self.relations: dict[str, set[str]] = {}
        self.events: dict[str, set[str]] = {}
        self.attributes: dict[str, set[str]] = {}

    def content(self) -> str:
        lines = ["[entities]", *sorted(self.entities - self.events.keys()), "", "[relations]"]
        lines.append("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>")
        for name, roles in sorted(self.relations.items()):
            lines.append(f"{name}\t" + ", ".join(f"{role}:<ANY>" for role in sorted(roles)))
        lines += ["", "[events]"]
        for name, roles in sorted(self.events.items()):
            lines.append(f"{name}\t" + ", ".join(f"{role}*:<ANY>" for role in sorted(roles)))
        lines += ["", "[attributes]"]
        for name, values in sorted(self.attributes.items()):
            lines.append(f"{name}\tArg:<ANY>" + (f", Value:{'|'.join(sorted(values))}" if values else ""))
        return "\n".join((*lines, ""))


class _AnnotationWriter:
    def __init__(self, document: Document, configuration: _Configuration, losses: Losses) -> None:
        self._document, self._configuration, self._losses = document, configuration, losses
        self._lines: list[str] = []
        self._numbers: Counter[str] = Counter()

    def content(self) -> str:
        spans = self._document.spans
        names: dict[str | None, str] = {}
        for span, id in zip(spans, _ids(spans, "T" * len(spans)), strict=True):
            names.setdefault(span.id, id)
            self._losses["span ids renumbered"] += span.id not in (None, id)
            self._add_span(span, id)
        self._add_relations(names)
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
        losses["labels written with _ for a space"] += _word(span.label) != span.label
        self._configuration.entities.add(_word(span.label))
        quoted = one_line(mention_text(text, extents))
        self._lines.append(f"{id}\t{_word(span.label)} {';'.join(f'{s} {e}' for s, e in extents)}\t{quoted}")
        names = {c.id: c.name for c in span.candidates if c.id in span.concepts and c.name}
        losses["concept candidates dropped"] += sum(
            c.id not in names or c.score is not None for c in span.candidates
        )
        for concept in span.concepts:
            losses["concept ids written with _ for a space"] += _word(concept) != concept
            source = "" if ":" in concept and not concept.startswith(BARE_ID) else BARE_ID
            self._add("N", f"Reference {id} {source}{_word(concept)}\t{one_line(names.get(concept, quoted))}")
        losses["span attributes dropped"] += self._add_attributes(span.attributes, id)

    def _add_attributes(self, attributes: Mapping[str, Any], id: str) -> int:
        """Write flags, one-word values and the note, and count the rest."""
        dropped = 0
        for name, value in attributes.items():
            if name == NOTE and isinstance(value, str):
                self._losses["line breaks in notes written as spaces"] += one_line(value) != value
                self._add("#", f"AnnotatorNotes {id}\t{one_line(value)}")
            elif _word(name) == name and (
                value is True or (isinstance(value, str) and _word(value) == value)
            ):
                self._add("A", f"{name} {id}" if value is True else f"{name} {id} {value}")
                self._configuration.attributes.setdefault(name, set()).update(
                    () if value is True else [value]
                )
            else:
                dropped += 1
        return dropped

    def _add_relations(self, names: dict[str | None, str]) -> None:
        relations = [r for r in self._document.relations if r.arguments]
        while True:
            known = names.keys() | {relation.id for relation in relations}
            linked = [r for r in relations if known.issuperset(r.arguments) and _letter(r)]
            if len(linked) == len(relations):
                break
            relations = linked
        self._losses["relations dropped that are not between spans"] += len(self._document.relations) - len(
            relations
        )
        ids = _ids(relations, [_letter(relation).replace("*", "R") for relation in relations])
        names = {relation.id: id for relation, id in zip(relations, ids, strict=True)} | names
        for relation, id in zip(relations, ids, strict=True):
            kind, roles = _word(relation.type), [_word(role) for role in relation_roles(relation)]
            self._losses["relation types written with _ for a space"] += kind != relation.type
            targets = [names[argument] for argument in relation.arguments]
            pairs = [f"{role}:{target}" for role, target in zip(roles, targets, strict=True)]
            rest = {key: value for key, value in relation.attributes.items() if key != "roles"}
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
