"""JSON-MIN, CSV and TSV exports, which have a flat record for each annotation and not for each task."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from corpora.files.json_values import is_array, parse_json, stream_json
from corpora.files.sources import Source
from corpora.formats.label_studio.items import Item
from corpora.formats.label_studio.writing import TEXT
from corpora.formats.repeats import superseded
from corpora.formats.tabular import csv, tables

# What these exports add to a task's data.
_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_REGIONS = re.compile(r'\[\s*\{\s*"(?:start|end|text|labels)"')


def latest_records(source: Source) -> Iterator[tuple[int | str, Any, bool]]:
    """Each task's place, its latest record, and whether it has earlier ones."""
    earlier: set[int] | None = None
    repeated = set()
    for number, (where, record) in enumerate(_records(source), 1):
        task, _ = _task_and_time(record)
        if task is not None and earlier is None:
            keys = [_task_and_time(other) for _, other in _records(source)]
            earlier = superseded(keys)
            repeated = {keys[other - 1][0] for other in earlier}
        if number not in (earlier or ()):
            yield where, record, task in repeated


def _task_and_time(record: Any) -> tuple[str | None, str]:
    if not isinstance(record, Mapping) or "annotation_id" not in record or record.get("id") is None:
        return None, ""
    # A spreadsheet may have rewritten the times, and then the annotation that was made last is taken.
    time = str(record.get("updated_at") or "")
    time = time if re.match(r"\d{4}-\d\d-\d\d", time) else ""
    return str(record["id"]), f"{time:<40}{record['annotation_id'] or ''!s:>20}"


def _records(source: Source) -> Iterator[tuple[int | str, Any]]:
    head = source.head()
    header = None if head.lstrip().startswith(("[", "{")) else csv.export_header(head)
    if header is None:
        for number, record in enumerate(stream_json(source, "item" if is_array(source) else ""), 1):
            yield f"task {number}", record
        return
    own = {tables.column_key(name): name for name in (*_BOOKKEEPING, "id")}
    names = [own.get(tables.column_key(name), name) for name in header.names]
    for line, row in tables.whole_rows(source, header):
        with source.at(line):
            cells = {name: _value(name, cell) for name, cell in zip(names, row, strict=True) if name}
        yield line, {name: value for name, value in cells.items() if value or name == "annotation_id"}


def _value(name: str, cell: str) -> Any:
    if name in ("id", "annotation_id") or name.lower() == "pmid":
        return tables.as_id(cell)
    return parse_json(cell) if _REGIONS.match(cell.lstrip()) else cell


def is_task(record: Any) -> bool:
    """Whether a record is Label Studio's for certain. A bare text could be any tool's."""
    return isinstance(record, Mapping) and (
        isinstance(record.get("data"), Mapping)
        or "annotation_id" in record
        or any(map(_is_regions, record.values()))
    )


def _is_regions(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(
            isinstance(v, Mapping) and "start" in v and v.keys() & {"labels", "hypertextlabels"}
            for v in value
        )
    )


def as_task(record: Mapping[str, Any]) -> dict[str, Any]:
    """A task from its data alone, which in an export has each control's regions among the fields."""
    is_exported = "annotation_id" in record
    controls = {key: value for key, value in record.items() if _is_regions(value)}
    data = {k: v for k, v in record.items() if k not in controls and not (is_exported and k in _BOOKKEEPING)}
    if is_exported and not record["annotation_id"] and not controls:
        return {"data": data, "annotations": []}
    # The export does not say which text a control marks. Where there are several, their quotations do.
    fields = {
        name: next(
            (k for k, v in data.items() if isinstance(v, str) and all(quotes(v, r) for r in regions)), TEXT
        )
        for name, regions in controls.items()
    }
    several = len(set(fields.values())) > 1 and TEXT not in data
    result = [
        {
            "type": "labels",
            "from_name": name,
            "to_name": fields[name] if several else TEXT,
            "value": _whole_offsets(region),
        }
        for name, regions in controls.items()
        for region in regions
    ]
    return {"data": data, "annotations": [{"result": result}]}


def _whole_offsets(region: Item) -> Item:
    """pandas writes 3 as 3.0."""
    ends = {key: region.get(key) for key in ("start", "end")}
    return {
        **region,
        **{key: int(at) for key, at in ends.items() if isinstance(at, float) and at.is_integer()},
    }


def quotes(text: str, value: Item) -> bool:
    """Whether a region's words are at its offsets in this text."""
    start, end = value.get("start"), value.get("end")
    return isinstance(start, int) and isinstance(end, int) and text[start:end] == value.get("text")
