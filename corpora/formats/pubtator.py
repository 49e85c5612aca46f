"""PubTator: a title line, an abstract line, then a line for each mention and relation."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import IO

from corpora import concepts
from corpora.document import Document, Passage, Relation, Span
from corpora.files.document_ids import required_id
from corpora.files.losses import Losses, count_dropped
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.mentions import StatedMention, agrees, one_line, place_mentions
from corpora.formats.relation_forms import COLUMNS, NOVEL, SPREAD, novelty, written_pairs
from corpora.relations import concept_relations, rule_of

TEXT_LINE = re.compile(r"([^|\t]+)\|([tTaA]|[a-z_0-9]{2,20})\|(.*)", re.DOTALL)
# The attribute with the mentions that a composite one stands for.
PARTS = "parts"

_TYPES = {"t": "title", "a": "abstract"}
_RELATION_TYPE = re.compile(r"\s*[^\W\d]")
_OFFSET = re.compile(r"\s*-?[0-9]{1,12}\s*")


@dataclass
class _AbstractLines:
    id: str
    length: int = 0
    sections: list[tuple[str, str]] = field(default_factory=list)
    mentions: list[StatedMention] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    record = None
    for number, line in source.lines():
        line = line.lstrip("\ufeff")
        if not line.strip():
            continue
        if match := TEXT_LINE.fullmatch(line):
            id, kind = match[1].strip(), _TYPES.get(match[2].lower(), match[2])
            if record is None or id != record.id or kind == "title":
                if record:
                    yield _document(record, source, options)
                record = _AbstractLines(id)
            record.sections.append((kind, match[3]))
            record.length += len(match[3])
            source.check_length(number, record.length)
        elif not line.startswith("#") or "\t" in line:
            _add_annotation(record, line.split("\t"), source, number)
    if record:
        yield _document(record, source, options)


def _add_annotation(record: _AbstractLines | None, columns: list[str], source: Source, number: int) -> None:
    while not columns[-1].strip():
        columns.pop()
    if record is None or len(columns) < 4:
        raise source.error(
            number,
            "expected `id|t|title`, `id|a|abstract`, or a mention or relation with tabs between its columns.",
        )
    if columns[0].strip() != record.id:
        raise source.error(number, f"this line is for document {columns[0][:40]}, but follows {record.id}.")
    if _RELATION_TYPE.match(columns[1]) and not (len(columns) > 5 and _OFFSET.fullmatch(columns[2])):
        kind, first, second, *rest = (column.strip() for column in columns[1:])
        record.relations.append(Relation(kind, (first, second), attributes={COLUMNS: rest} if rest else {}))
        return
    if len(columns) < 5 or not all(map(_OFFSET.fullmatch, columns[1:3])) or not columns[4].strip():
        raise source.error(number, "a mention needs an id, a start, an end, its text and a type.")
    ids, implied = concepts.parse_column(columns[5] if len(columns) > 5 else "")
    attributes = dict(implied)
    if len(columns) == 7 and "|" in columns[6]:
        attributes[PARTS] = columns[6].strip().split("|")
    elif len(columns) > 6:
        attributes[COLUMNS] = columns[6:]
    span = Span(int(columns[1]), int(columns[2]), columns[4].strip(), concepts=ids, attributes=attributes)
    record.mentions.append(StatedMention(span, columns[3], number))


def _fits(sections: list[tuple[str, str]], mentions: list[StatedMention]) -> bool:
    text = " ".join(content for _, content in sections)
    return all(agrees(text, mention) for mention in mentions)


def _document(record: _AbstractLines, source: Source, options: ReadOptions) -> Document:
    sections = record.sections
    if len(sections) > 1 and not sections[-1][1]:
        sections.pop()
    # Spaces at the end of a line are text, unless the mentions' offsets show that they came later.
    trimmed = [(kind, content.rstrip()) for kind, content in sections]
    if trimmed != sections and not _fits(sections, record.mentions) and _fits(trimmed, record.mentions):
        sections = trimmed
    passages, start = [], 0
    for kind, content in sections:
        passages.append(Passage(start, start + len(content), kind))
        start += len(content) + 1
    text = " ".join(content for _, content in sections)
    spans = place_mentions(text, record.mentions, source, options)
    relations = tuple(
        replace(relation, arguments=tuple(concepts.named_concept(end, spans) for end in relation.arguments))
        for relation in record.relations
    )
    return Document(text, id=record.id, spans=spans, passages=tuple(passages), relations=relations)


def write(documents: Iterable[Document], stream: IO[bytes], losses: Losses) -> None:
    for document in documents:
        count_dropped(document, losses, handled=("passages", "relations", "concept ids", "span attributes"))
        id = one_line(required_id(document)).replace("|", "_").strip().lstrip("\ufeff") or "_"
        losses["document ids changed"] += id != required_id(document)
        text = _without_breaks(document.text, losses)
        title, abstract = _sections(document, text, losses)
        lines = [f"{id}|t|{title}", f"{id}|a|{abstract}"]
        rows = [_mention_columns(span, text, losses) for span in document.spans]
        rows += _relation_rows(document, losses)
        lines += ["\t".join((id, *map(one_line, row))) for row in rows]
        stream.write("\n".join((*lines, "", "")).encode())


def _without_breaks(text: str, losses: Losses) -> str:
    flat = one_line(text)
    if flat != text:
        losses["line breaks and tabs written as spaces"] += sum(map(str.__ne__, text, flat))
    return flat


def _sections(document: Document, text: str, losses: Losses) -> tuple[str, str]:
    """Cut at the space after the first passage. A text with no such space is all title, so no offset moves."""
    cut = document.passages[0].end if document.passages else len(text)
    if text[cut : cut + 1] != " " or cut + 1 == len(text):
        cut = len(text)
    kept = (Passage(0, cut, "title"), Passage(cut + 1, len(text), "abstract"))
    losses["passages merged or renamed"] += sum(passage not in kept for passage in document.passages)
    return text[:cut], text[cut + 1 :]


def _mention_columns(span: Span, text: str, losses: Losses) -> list[str]:
    losses["discontinuous spans written as their whole extent"] += bool(span.fragments)
    losses["labels changed"] += one_line(span.label).strip() != span.label
    column = one_line(concepts.format_column(span))
    ids, implied = concepts.parse_column(column)
    losses["concept ids that will be read back divided or changed"] += len(set(span.concepts) - set(ids))
    rest = {key: value for key, value in span.attributes.items() if implied.get(key, ...) != value}
    more: list[str] = []
    if _is_strings(rest.get(PARTS)) and len(rest[PARTS]) > 1:
        more = ["|".join(rest.pop(PARTS))]
    elif _is_strings(rest.get(COLUMNS)):
        more = rest.pop(COLUMNS)
    losses["span attributes dropped"] += len(rest)
    quoted = text[span.start : span.end]
    return [str(span.start), str(span.end), quoted, span.label, column or concepts.NO_CONCEPT, *more]


def held(document: Document) -> Document:
    """Less the relations that `_relation_rows` drops."""
    found = concept_relations(document)
    dropped = (*found.without_id, *found.not_binary)
    kept = (r for r in document.relations if r not in dropped and _RELATION_TYPE.match(r.type))
    return replace(document, relations=tuple(kept))


def _relation_rows(document: Document, losses: Losses) -> Iterator[list[str]]:
    found = concept_relations(document)
    losses[SPREAD] += sum(relation.drawn for relation in found.ambiguous)
    losses["relations dropped, since a mention at one end has no concept id"] += len(found.without_id)
    losses["relations dropped that do not join two mentions or concepts"] += len(found.not_binary)
    for _, relation in written_pairs(found):
        if not _RELATION_TYPE.match(relation.type):
            losses["relations dropped whose type does not start with a letter"] += 1
            continue
        rest = dict(relation.attributes)
        if not rule_of(relation.type, document.relation_rules).directed:
            rest.pop("direction", None)
        more = rest.pop(COLUMNS) if _is_strings(rest.get(COLUMNS)) else []
        if not more and novelty(relation):
            more = [rest.pop(NOVEL)]
        losses["relation ids dropped"] += relation.id is not None
        losses["relations written without their attributes"] += bool(rest or relation.extra)
        yield [relation.type, *relation.arguments, *more]


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
