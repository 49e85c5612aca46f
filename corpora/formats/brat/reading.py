"""brat's standoff format: for each document, its text in a `.txt` file and its annotations in an `.ann` file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from corpora.document import Candidate, Document, Passage, Relation, Span
from corpora.errors import UserError
from corpora.files.document_ids import id_of_file
from corpora.files.json_values import parse_json
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats import STANDOFF_SUFFIXES
from corpora.formats.brat.names import decoded
from corpora.formats.brat.writing import BARE_ID, NOTE, OWN_NOTE
from corpora.formats.mentions import StatedMention, place_mentions, with_extents
from corpora.formats.relation_forms import ROLES, default_roles
from corpora.relations import CONCEPTS

# Some of BioNLP's tasks give the parts of the text as if they were mentions.
_PASSAGES = ("Title", "Paragraph")
_LINE = re.compile(r"([TREAMN#*]\S*)[\t ]+([^\t]*)(?:\t(.*))?", re.DOTALL)
_SPAN = re.compile(r"(\S+) +([0-9]{1,12} +[0-9]{1,12}(?: *; *[0-9]{1,12} +[0-9]{1,12})*)(?: +(.*))?")


def annotation_files(source: Source) -> list[Source]:
    """A document's `.ann` file, or else the `.a1` and `.a2` files of BioNLP's shared tasks."""
    if source.suffix not in (".txt", *STANDOFF_SUFFIXES):
        return [source]
    found = {
        suffix: source if source.suffix == suffix else source.sibling(suffix) for suffix in STANDOFF_SUFFIXES
    }
    own = found.pop(".ann")
    return [own] if own else [file for file in found.values() if file]


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    texts = source if source.suffix == ".txt" else source.sibling(".txt")
    if texts is None:
        raise source.error(None, f"its text, {source.path.stem}.txt, is not beside it.")
    text, files, standoff = texts.text(), annotation_files(source), _AnnotationReader()
    lines = [(file, number, line) for file in files for number, line in file.lines() if line.strip()]
    # A line may refer to one further down, so spans and relations are read first.
    for file, number, line in sorted(lines, key=lambda entry: entry[2][:1] not in "TRE*"):
        standoff.add(file, number, line)
    spans: list[Span] = []
    passages: list[Passage] = []
    for file in files:
        for span in place_mentions(text, standoff.mentions(file), file, options):
            if file.suffix == ".a1" and span.label in _PASSAGES:
                passages.append(Passage(span.start, span.end, span.label.lower()))
            else:
                spans.append(_rejoined(span, text))
    yield Document(
        text,
        id=id_of_file(source),
        spans=tuple(spans),
        passages=tuple(passages),
        relations=standoff.relations(),
    )


class _AnnotationReader:
    def __init__(self) -> None:
        self._mentions: dict[str, tuple[Source, StatedMention]] = {}
        self._relations: list[tuple[Source, int, Relation]] = []
        self._attributes: dict[str, dict[str, Any]] = {}
        self._concepts: dict[str, list[Candidate]] = {}

    def add(self, file: Source, number: int, line: str) -> None:
        match = _LINE.fullmatch(line)
        words = match[2].split() if match else []
        with file.at(number):
            if not match or len(words) < (1 if line[0] == "E" else 2):
                raise UserError("this is not a brat annotation, such as `T1<tab>Disease 0 6<tab>Asthma`.")
            id, kind = match[1], line[0]
            if kind in "TRE":
                if id in self._attributes:
                    raise UserError(f"the id {id} is used twice.")
                self._attributes[id] = {}
            if kind == "T":
                self._mentions[id] = file, _mention(number, id, match[2].strip(), match[3])
            elif kind in "RE*":
                self._relations.append((file, number, _relation(id, words)))
            else:
                self._add_detail(id, words, match[3] or "")

    def _add_detail(self, id: str, words: list[str], rest: str) -> None:
        """A concept, a note or an attribute. BioNLP writes a concept as `Annotation:T1 Referent:562`."""
        target = words[1].removeprefix("Annotation:")
        if target not in self._attributes:
            raise UserError(f"{id} is about {target}, which this file does not define.")
        attributes = self._attributes[target]
        if id[0] == "N":
            if len(words) < 3:
                raise UserError("a normalisation needs a concept id.")
            concept = words[2].removeprefix("Referent:").removeprefix(BARE_ID)
            self._concepts.setdefault(target, []).append(Candidate(concept, rest))
        elif id[0] != "#":
            attributes[decoded(words[0])] = decoded(" ".join(words[2:])) or True
        elif words[0] == OWN_NOTE and rest.startswith("{"):
            attributes.update(parse_json(rest))
        else:
            attributes[NOTE] = " ".join(str(note) for note in (attributes.get(NOTE), rest) if note)

    def mentions(self, file: Source) -> list[StatedMention]:
        found = []
        for id, (home, mention) in self._mentions.items():
            if home is file:
                linked = self._concepts.get(id, ())
                span = replace(
                    mention.span,
                    concepts=tuple(concept.id for concept in linked),
                    candidates=tuple(c for c in linked if c.name not in ("", mention.stated)),
                    attributes=self._attributes[id],
                )
                found.append(replace(mention, span=span))
        return found

    def relations(self) -> tuple[Relation, ...]:
        found = []
        for file, number, relation in self._relations:
            for argument in relation.arguments:
                if argument not in self._attributes:
                    raise file.error(number, f"this line names {argument}, which this file does not define.")
            attributes = {**relation.attributes, **self._attributes.get(relation.id or "", {})}
            if linked := self._concepts.get(relation.id or ""):
                attributes[CONCEPTS] = [concept.id for concept in linked]
            found.append(replace(relation, attributes=attributes))
        return tuple(found)


def _mention(number: int, id: str, columns: str, stated: str | None) -> StatedMention:
    match = _SPAN.fullmatch(columns)
    if not match:
        raise UserError("a span needs a label, a start and an end.")
    offsets = [int(offset) for offset in re.findall("[0-9]+", match[2])]
    span = with_extents(Span(0, 0, decoded(match[1]), id=id), zip(offsets[::2], offsets[1::2], strict=True))
    return StatedMention(span, stated or match[3], number)


def _relation(id: str, words: list[str]) -> Relation:
    """An event is a relation whose first argument is its trigger."""
    kind, _, trigger = words[0].rpartition(":") if id[0] == "E" else (words[0], "", "")
    pairs = [word.rpartition(":") for word in words[1:]]
    roles, arguments = [decoded(role) for role, _, _ in pairs], [argument for _, _, argument in pairs]
    if trigger:
        roles, arguments = ["Trigger", *roles], [trigger, *arguments]
    attributes = {} if roles == default_roles(len(roles)) else {ROLES: roles}
    return Relation(
        decoded(kind), tuple(arguments), drawn=True, id=None if id[0] == "*" else id, attributes=attributes
    )


def _rejoined(span: Span, text: str) -> Span:
    """brat cuts a span into fragments at each line break."""
    extents = [span.extents[0]]
    for start, end in span.extents[1:]:
        if re.fullmatch(r"[\r\n]+", text[extents[-1][1] : start]):
            extents[-1] = (extents[-1][0], end)
        else:
            extents.append((start, end))
    return with_extents(span, extents)
