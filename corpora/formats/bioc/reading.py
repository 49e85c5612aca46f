"""A BioC document, in the shape of BioC JSON, as a Document."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from corpora import concepts
from corpora.document import Document, Passage, Relation, Span
from corpora.errors import UserError
from corpora.files import limits
from corpora.files.json_values import parse_json
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats import mentions
from corpora.formats.bioc.infons import EXTRAS, ROLE
from corpora.formats.bioc.relations import read_relations
from corpora.formats.jsonl.records import span_from_json, span_to_json, with_fields
from corpora.formats.mentions import BYTES, CHARACTERS, StatedMention, with_extents
from corpora.formats.pubtator import PARTS

Record = Mapping[str, Any]

# The attribute with the places and concepts of a composite mention's parts.
PART_SPANS = "part_spans"

_CONCEPT_INFONS = ("identifier", "mesh", "concept_id", "conceptid", "cui", "ncbi gene")


@dataclass(frozen=True, slots=True)
class _PlacedText:
    """The text and mentions of a document, if its offsets count in one unit."""

    text: str
    # Where each passage and sentence lies, by the `id()` of its record.
    places: Mapping[int, tuple[int, int]]
    mentions: Sequence[StatedMention]
    gaps: frozenset[int]


def to_document(record: Record, source: Source, options: ReadOptions) -> Document:
    where = record.get("line") or f"document {record.get('id')}"
    with source.at(where):
        try:
            return _document(record, where, source, options)
        except UserError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError):
            raise UserError(
                "this is not a BioC document: each passage needs a whole number for its offset, "
                "and each location one for its offset and its length."
            ) from None


def _document(record: Record, where: int | str, source: Source, options: ReadOptions) -> Document:
    meta = dict(record.get("infons") or {})
    extras = parse_json(meta.pop(EXTRAS, "{}"))
    unit, placed = _best_placing(record, where, extras)
    mentions.note_unit(unit, source, options)
    spans = mentions.check_mentions(placed.text, placed.mentions, source, options)
    relations = read_relations(
        (item for part in _parts(record) for item in part.get("relations") or ()), spans
    )
    passages = tuple(_passage(passage, placed.places) for passage in record.get("passages") or ())
    unplaced = [
        item for part in _parts(record) for item in part.get("annotations") or () if not item.get("locations")
    ]
    if unplaced:
        meta["annotations"] = [{"text": item.get("text"), **(item.get("infons") or {})} for item in unplaced]
    document = Document(
        placed.text,
        id=None if record.get("id") in (None, "") else str(record["id"]),
        passages=() if passages == (Passage(0, len(placed.text)),) else passages,
        spans=_fold_composites(spans, relations, placed.text),
        relations=relations,
        meta=meta,
    )
    return with_fields(document, extras.get("fields"))


def _parts(record: Record) -> Iterator[Record]:
    for passage in record.get("passages") or ():
        yield passage
        yield from passage.get("sentences") or ()
    yield record


def _best_placing(record: Record, where: int | str, extras: Record) -> tuple[str, _PlacedText]:
    if "characters" in extras:
        return CHARACTERS, _placed_text(record, CHARACTERS, where, extras["characters"])
    by_unit: dict[str, _PlacedText] = {}
    for unit in (CHARACTERS, BYTES, "UTF-16 units"):
        try:
            placed = by_unit[unit] = _placed_text(record, unit, where, {})
        except UserError:
            # Bytes that are taken for characters leave gaps, which may make a text too long.
            if unit != CHARACTERS and not by_unit:
                raise
            continue
        if placed.text.isascii():
            break

    # Where the mentions do not tell, the unit that leaves one space between passages does.
    def fit(unit: str) -> tuple[int, bool]:
        placed = by_unit[unit]
        return sum(mentions.agrees(placed.text, mention) for mention in placed.mentions), placed.gaps <= {1}

    unit = max(by_unit, key=fit)
    return unit, by_unit[unit]


def _placed_text(record: Record, unit: str, where: int | str, characters: Mapping[str, str]) -> _PlacedText:
    pieces: list[str] = []
    places: dict[int, tuple[int, int]] = {}
    # What to add to the offsets in each passage and sentence, for them to count in the text that is built.
    shifts: dict[int, int] = {}
    gaps, length, measured, file_end = set(), 0, 0, 0
    for passage in record.get("passages") or ():
        sentences = () if passage.get("text") else passage.get("sentences") or ()
        for part in sentences or (passage,):
            text, offset = part.get("text") or "", int(part["offset"])
            # Some tools start every passage at 0, and count its annotations from there.
            gap = offset - file_end if offset >= file_end else 1
            gaps |= {gap} if pieces else set()
            limits.check_length(length + gap + len(text))
            pieces += [" " * gap, text]
            width = mentions.measure(text, unit)
            places[id(part)], shifts[id(part)] = (
                (length + gap, length + gap + len(text)),
                measured + gap - offset,
            )
            length, measured, file_end = length + gap + len(text), measured + gap + width, offset + width
        if sentences:
            places[id(passage)] = (places[id(sentences[0])][0], length)
            shifts[id(passage)] = shifts[id(sentences[0])]
        else:
            shifts |= {id(sentence): shifts[id(passage)] for sentence in passage.get("sentences") or ()}
    text = _restored("".join(pieces), characters)
    stated = [
        _mention(item, shifts.get(id(part), 0), where)
        for part in _parts(record)
        for item in part.get("annotations") or ()
        if item.get("locations")
    ]
    if characters:
        stated = [replace(m, stated=None) if _blanked(text, m, characters) == m.stated else m for m in stated]
    return _PlacedText(text, places, mentions.in_characters(text, stated, unit), frozenset(gaps))


def _restored(text: str, characters: Mapping[str, str]) -> str:
    """Put back the characters that were written as spaces."""
    letters = list(text) if characters else []
    for offset, character in characters.items():
        if letters[int(offset)] == " " and len(character) == 1:
            letters[int(offset)] = character
    return "".join(letters) or text


def _blanked(text: str, mention: StatedMention, characters: Mapping[str, str]) -> str:
    return " ".join(
        "".join(
            " " if str(offset) in characters else letter
            for offset, letter in enumerate(text[start:end], start)
        )
        for start, end in mention.span.extents
    )


def _mention(item: Record, shift: int, where: int | str) -> StatedMention:
    attributes = dict(item.get("infons") or {})
    extras = parse_json(attributes.pop(EXTRAS)) if EXTRAS in attributes else {}
    label = str(attributes.pop("type", None) or attributes.pop("label", None) or "Entity")
    column = next((key for key in attributes if key.lower() in _CONCEPT_INFONS), None)
    ids, implied = concepts.parse_column(str(attributes.pop(column)) if column else "")
    id = None if item.get("id") in (None, "") else str(item["id"])
    span = Span(0, 0, label, id=id, concepts=ids, attributes={**implied, **attributes})
    if extras:
        span = span_from_json(span_to_json(span) | extras)
    starts = [(int(place["offset"]) + shift, int(place["length"])) for place in item["locations"]]
    place = item.get("line") or f"{where}, annotation {id}"
    return StatedMention(
        with_extents(span, ((start, start + size) for start, size in starts)), item.get("text") or None, place
    )


def _passage(record: Record, places: Mapping[int, tuple[int, int]]) -> Passage:
    attributes = dict(record.get("infons") or {})
    kind = str(attributes.pop("type", None) or "")
    if sentences := [list(places[id(s)]) for s in record.get("sentences") or () if id(s) in places]:
        attributes["sentences"] = sentences
    return Passage(*places[id(record)], kind, attributes=attributes)


def _fold_composites(spans: Sequence[Span], relations: Sequence[Relation], text: str) -> tuple[Span, ...]:
    """BC5CDR lists the parts of a composite mention as annotations. They become attributes of it."""
    related = {argument for relation in relations if relation.drawn for argument in relation.arguments}
    parts: dict[int, list[Span]] = {
        i: [] for i, s in enumerate(spans) if s.attributes.get(ROLE) == "CompositeMention"
    }
    folded = set()
    for index, span in enumerate(spans):
        if span.attributes == {ROLE: "IndividualMention"} and span.id not in related:
            owners = [i for i in parts if spans[i].label == span.label and spans[i].overlaps(span)]
            if owners:
                parts[min(owners, key=lambda owner: (owner > index, abs(index - owner)))].append(span)
                folded.add(index)
    return tuple(_with_parts(span, parts.get(i, ()), text) for i, span in enumerate(spans) if i not in folded)


def _with_parts(span: Span, parts: Sequence[Span], text: str) -> Span:
    if not parts:
        return span
    attributes = {key: value for key, value in span.attributes.items() if key != ROLE}
    attributes[PARTS] = [mentions.mention_text(text, part.extents) for part in parts]
    attributes[PART_SPANS] = [
        {"fragments": [list(extent) for extent in part.extents], "concepts": list(part.concepts)}
        for part in parts
    ]
    return replace(span, attributes=attributes)
