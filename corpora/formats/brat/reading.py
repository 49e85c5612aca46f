"""brat's standoff format: for each document, its text in a `.txt` file and its annotations in an `.ann` file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from corpora.document import Candidate, Document, Relation, Span
from corpora.files.document_ids import id_of_file
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.brat.writing import BARE_ID, NOTE
from corpora.formats.mentions import StatedMention, place_mentions, with_extents
from corpora.formats.roles import default_roles

_LINE = re.compile(r"([TREAMN#*]\S*)[\t ]+([^\t]*)(?:\t(.*))?", re.DOTALL)
_SPAN = re.compile(r"(\S+) +([0-9]{1,12} +[0-9]{1,12}(?: *; *[0-9]{1,12} +[0-9]{1,12})*)(?: +(.*))?")


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    if source.suffix == ".txt":
        texts, annotations = source, source.sibling(".ann")
    elif found := source.sibling(".txt"):
        texts, annotations = found, source
    else:
        raise source.error(None, f"its text, {source.path.stem}.txt, is not beside it.")
    text = texts.text()
    if annotations is None:
        yield Document(text, id=id_of_file(source))
        return
    standoff = _AnnotationReader(annotations)
    # A line may refer to one further down, so spans and relations are read first.
    for number, line in sorted(annotations.lines(), key=lambda entry: entry[1][:1] not in "TRE*"):
        if line.strip():
            standoff.add(number, line)
    spans = place_mentions(text, standoff.mentions(), annotations, options)
    yield Document(
        text,
        id=id_of_file(source),
        spans=tuple(_rejoined(span, text) for span in spans),
        relations=standoff.relations(),
    )


class _AnnotationReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._mentions: dict[str, StatedMention] = {}
        self._relations: list[tuple[int, Relation]] = []
        self._attributes: dict[str, dict[str, Any]] = {}
        self._concepts: dict[str, list[Candidate]] = {}

    def add(self, number: int, line: str) -> None:
        match = _LINE.fullmatch(line)
        words = match[2].split() if match else []
        if not match or len(words) < (1 if line[0] == "E" else 2):
            raise self._source.error(
                number, "this is not a brat annotation, such as `T1<tab>Disease 0 6<tab>Asthma`."
            )
        id, kind = match[1], line[0]
        if kind in "TRE":
            if id in self._attributes:
                raise self._source.error(number, f"the id {id} is used twice.")
            self._attributes[id] = {}
        if kind == "T":
            self._add_span(number, id, match[2].strip(), match[3])
        elif kind in "RE*":
            self._add_relation(number, id, words)
        elif words[1] not in self._attributes:
            raise self._source.error(number, f"{id} is about {words[1]}, which this file does not define.")
        elif kind == "N":
            if len(words) < 3:
                raise self._source.error(number, "a normalisation needs a concept id.")
            self._concepts.setdefault(words[1], []).append(
                Candidate(words[2].removeprefix(BARE_ID), match[3] or "")
            )
        elif kind == "#":
            earlier = self._attributes[words[1]].get(NOTE)
            self._attributes[words[1]][NOTE] = " ".join(filter(None, (earlier, match[3])))
        else:
            self._attributes[words[1]][words[0]] = " ".join(words[2:]) or True

    def _add_span(self, number: int, id: str, columns: str, stated: str | None) -> None:
        match = _SPAN.fullmatch(columns)
        if not match:
            raise self._source.error(number, "a span needs a label, a start and an end.")
        offsets = [int(offset) for offset in re.findall("[0-9]+", match[2])]
        span = with_extents(Span(0, 0, match[1], id=id), zip(offsets[::2], offsets[1::2], strict=True))
        self._mentions[id] = StatedMention(span, stated or match[3], number)

    def _add_relation(self, number: int, id: str, words: list[str]) -> None:
        """An event is a relation whose first argument is its trigger."""
        kind, _, trigger = words[0].rpartition(":") if id[0] == "E" else (words[0], "", "")
        pairs = [word.rpartition(":") for word in words[1:]]
        roles, arguments = [role for role, _, _ in pairs], [argument for _, _, argument in pairs]
        if trigger:
            roles, arguments = ["Trigger", *roles], [trigger, *arguments]
        attributes = {} if roles == default_roles(len(roles)) else {"roles": roles}
        relation = Relation(kind, tuple(arguments), id=None if id[0] == "*" else id, attributes=attributes)
        self._relations.append((number, relation))

    def mentions(self) -> list[StatedMention]:
        found = []
        for id, mention in self._mentions.items():
            linked = self._concepts.get(id, ())
            span = replace(
                mention.span,
                concepts=tuple(concept.id for concept in linked),
                candidates=tuple(concept for concept in linked if concept.name not in ("", mention.stated)),
                attributes=self._attributes[id],
            )
            found.append(replace(mention, span=span))
        return found

    def relations(self) -> tuple[Relation, ...]:
        found = []
        for number, relation in self._relations:
            for argument in relation.arguments:
                if argument not in self._attributes:
                    raise self._source.error(
                        number, f"this line names {argument}, which this file does not define."
                    )
            attributes = {**relation.attributes, **self._attributes.get(relation.id or "", {})}
            if linked := self._concepts.get(relation.id or ""):
                attributes["concepts"] = [concept.id for concept in linked]
            found.append(replace(relation, attributes=attributes))
        return tuple(found)


def _rejoined(span: Span, text: str) -> Span:
    """brat cuts a span into fragments at each line break."""
    extents = [span.extents[0]]
    for start, end in span.extents[1:]:
        if re.fullmatch(r"[\r\n]+", text[extents[-1][1] : start]):
            extents[-1] = (extents[-1][0], end)
        else:
            extents.append((start, end))
    return with_extents(span, extents)
