"""JSONL, the lossless format: one document a line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any

from corpora.document import Document
from corpora.errors import UserError
from corpora.files.json_values import dump_json, parse_json, stream_json
from corpora.files.losses import Losses
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.jsonl.records import to_json, unchecked_document
from corpora.formats.mentions import StatedMention, check_mentions, place_mentions


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    for where, record in records(source):
        yield read_record(record, where, source, options, own=True)


def read_record(
    record: Any, where: int | str, source: Source, options: ReadOptions, *, own: bool = False
) -> Document:
    """Curaloop's `own` offsets count characters. Those that came from another tool may count something else."""
    with source.at(where):
        document = unchecked_document(_with_chosen_keys(record, options))
    if "spans" not in record:
        for key in ("label", "entities", "annotations"):
            if isinstance(record.get(key), list) and record[key]:
                options.warn_once(f"{source.name}: '{key}' is kept as metadata; spans go in 'spans'.")
    mentions = [
        StatedMention(span, quoted if isinstance(quoted := raw.get("text"), str) else None, where)
        for span, raw in zip(document.spans, record.get("spans") or (), strict=True)
    ]
    place = check_mentions if own else place_mentions
    return replace(document, spans=place(document.text, mentions, source, options))


def records(source: Source) -> Iterator[tuple[int | str, Any]]:
    """The file's lines or the items of its array, each after its place."""
    head = source.head().lstrip()
    # A line of spaCy's is a list that starts with the text.
    listed = head.startswith("[") and not re.match(r'\[\s*"', head)
    if listed or re.match(r"[{\[][ \t]*[\r\n]", head):
        for number, record in enumerate(stream_json(source, "item" if listed else ""), 1):
            yield f"document {number}", record
        return
    for number, line in source.lines():
        if line.strip():
            with source.at(number):
                record = parse_json(line.lstrip("\ufeff"))
            yield number, record


def _with_chosen_keys(record: Any, options: ReadOptions) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise UserError("a document must be a JSON object.")
    fields = dict(record)
    for key, chosen in (("text", options.text_column), ("id", options.id_column)):
        if chosen and chosen != key:
            if chosen not in fields:
                raise UserError(f"there is no key {chosen!r}. The keys are: {', '.join(fields)}.")
            if key in fields:
                fields[f"original_{key}"] = fields[key]
            fields[key] = fields.pop(chosen)
    if "text" not in fields:
        raise UserError(
            f"a document needs 'text'. Choose one of its keys with --text-column: {', '.join(fields)}."
        )
    if fields.get("id") is None and isinstance(fields.get("pmid"), str | int):
        fields["id"] = fields["pmid"]
    return fields


def write(documents: Iterable[Document], stream: IO[bytes], losses: Losses) -> None:
    for document in documents:
        stream.write(dump_json(to_json(document)).encode() + b"\n")
