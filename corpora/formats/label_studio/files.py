"""Label Studio's files: tasks to import, and its JSON, JSON-MIN, CSV and TSV exports.

Fields that a task has no place for travel in the `meta` of the task or region, which Label Studio keeps.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from corpora.document import Document, Relation, Span, answers_in_meta
from corpora.errors import UserError
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.addresses import refuse_address
from corpora.formats.jsonl.files import read_record
from corpora.formats.jsonl.records import with_fields
from corpora.formats.label_studio import flat
from corpora.formats.label_studio.extras import restore_spans
from corpora.formats.label_studio.items import Item, is_concept_box, mark_of
from corpora.formats.label_studio.regions import read_answers, read_regions
from corpora.formats.label_studio.tasks import ID_FIELDS, identify, read_data, text_ranges
from corpora.formats.label_studio.writing import STAND_INS, TEXT, write
from corpora.formats.other_json.files import as_own_record
from corpora.relations import UNTYPED, drawn_between, rule_of

__all__ = ["read", "write"]

_SEVERAL = "have several annotations; the ground truth, or else the latest, was read"
_UNANNOTATED = "are skipped or not annotated, so they have no spans and teach no label"


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    notes: dict[str, int] = {}
    for where, task, is_one_of_several in flat.latest_records(source):
        if not flat.is_task(task):
            with source.at(where):
                own = as_own_record(task)
            if own is not task:
                yield read_record(own, where, source, options)
                continue
        with source.at(where):
            try:
                document, note = _document(task, source.place(where), options)
            except (TypeError, AttributeError, LookupError):
                raise UserError("this is not a Label Studio task with 'data' and lists of results.") from None
        if note := _SEVERAL if is_one_of_several else note:
            notes[note] = notes.get(note, 0) + 1
        yield document
    for note, tasks in notes.items():
        options.warn(f"{source.name}: {tasks} task(s) {note}.")


def _document(task: Mapping[str, Any], place: str, options: ReadOptions) -> tuple[Document, str | None]:
    if not isinstance(task.get("data"), Mapping):
        task = flat.as_task(task)
    result, note = _chosen_result(task)
    regions = [item for item in result if item.get("type") == "labels"]
    keys = _text_keys(task["data"], regions, options)
    document = read_data(task["data"], keys)
    for key in keys:
        refuse_address(str(task["data"].get(key, document.text)))
    ranges = text_ranges(document, keys)
    if len(keys) == 1:
        ranges = {str(region.get("to_name")): ranges[keys[0]] for region in regions}
    if options.skip_mismatches:
        result = [item for item in result if _fits(item, document.text, ranges, place, options)]
    try:
        spans, relations = read_regions(result, document.text, ranges)
    except UserError as error:
        raise UserError(f"{error} Correct it, or leave it out with --skip-mismatches.") from None
    extras = mark_of(task)
    id_field = options.id_column or extras.get("id_field")
    document = identify(
        document, id_field=id_field, fallback=None if task.get("id") is None else str(task["id"])
    )
    spans = restore_spans(spans, result, boxes_shown=any(map(is_concept_box, result)))
    document = with_fields(replace(document, spans=spans, relations=relations), extras.get("fields"))
    relations = _merged(document.relations, relations, spans, extras.get(STAND_INS) or ())
    document = answers_in_meta(replace(document, relations=relations, answers=read_answers(result)))
    return (replace(document, labels=()) if note == _UNANNOTATED else document), note


def _chosen_result(task: Mapping[str, Any]) -> tuple[Sequence[Item], str | None]:
    submitted = [
        a for a in task.get("annotations") or task.get("completions") or () if not a.get("was_cancelled")
    ]
    if submitted:
        chosen = max(
            reversed(submitted), key=lambda a: (bool(a.get("ground_truth")), a.get("updated_at") or "")
        )
        return chosen.get("result") or (), _SEVERAL if len(submitted) > 1 else None
    # An export always has this key, and its predictions are not its result.
    if "annotations" in task:
        return (), _UNANNOTATED
    if task.get("predictions"):
        return task["predictions"][-1].get(
            "result"
        ) or (), "have only predictions, which were read as their spans"
    return (), None


def _text_keys(data: Mapping[str, Any], regions: Sequence[Item], options: ReadOptions) -> list[str]:
    if options.text_column:
        return [options.text_column] if options.text_column in data else options.text_column.split(",")
    ids = (*ID_FIELDS, (options.id_column or "").casefold())
    texts = {
        key.casefold(): key
        for key, value in data.items()
        if isinstance(value, str) and key.casefold() not in ids
    }
    targets = {str(region.get("to_name")) for region in regions}
    pair = [texts[key] for key in ("title", "abstract") if key in texts]
    if len(pair) == 2 and targets <= set(pair) and (targets or TEXT not in texts):
        return pair
    if targets and targets <= data.keys():
        return [key for key in data if key in targets]
    # A tag's name need not be that of its field, but only one field is likely to have the quoted words.
    quoting = [
        key for key in texts.values() if regions and all(flat.quotes(data[key], r["value"]) for r in regions)
    ]
    if len(quoting) == 1:
        return quoting
    if TEXT in texts or len(texts) == 1:
        return [texts.get(TEXT) or next(iter(texts.values()))]
    if not texts and data.keys() <= {*ID_FIELDS}:
        raise UserError("this task has no text. If the row is a total or a note, remove it.")
    raise UserError(
        f"choose the field of the text with --text-column. The fields are: {', '.join(data) or 'none'}."
    )


def _fits(item: Item, text: str, ranges: Mapping[str, range], place: str, options: ReadOptions) -> bool:
    try:
        read_regions([item], text, ranges)
    except UserError as error:
        options.warn(f"{place}: {error} It was left out.")
        return False
    return True


def _merged(
    written: Sequence[Relation], drawn: Sequence[Relation], spans: Sequence[Span], stand_ins: Sequence[Any]
) -> tuple[Relation, ...]:
    """The relations as they were written, less those that a curator removed and with those added."""

    def key(kind: str, *ends: str) -> tuple[str, ...]:
        kind = kind or UNTYPED
        return kind, *(ends if rule_of(kind).directed else sorted(ends))

    by_id, present = {span.id: span for span in spans}, {key(r.type, *r.arguments) for r in drawn}
    lines = {
        number: [key(r.type, *r.arguments)] for number, r in enumerate(written) if drawn_between(r, by_id)
    }
    for line in stand_ins:
        number, kind, ends = line[0], line[1], line[2:]
        # Under a config that lacks its type, a line comes back with none.
        lines.setdefault(number, []).extend((key(kind, *ends), key(UNTYPED, *ends)))
    kept = [
        r for number, r in enumerate(written) if number not in lines or present.intersection(lines[number])
    ]
    known = {line for own in lines.values() for line in own}
    return (*kept, *(relation for relation in drawn if key(relation.type, *relation.arguments) not in known))
