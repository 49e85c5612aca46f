"""Spans that a table lists in a cell, as JSON or as pandas prints a list of tuples."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from corpora.document import Document
from corpora.errors import UserError
from corpora.files.json_values import parse_json
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.jsonl.files import read_record
from corpora.formats.other_json import span_lists

_LIST = re.compile(r"\[\s*[\[({]|\{\s*[\"']entities")
# Python's parser takes about a kilobyte for each value.
_LONGEST_LITERAL = 200_000


def with_listed_spans(document: Document, line: int, source: Source, options: ReadOptions) -> Document:
    """Move the spans that a row lists from the document's `meta` to its `spans`."""
    names = {name: name.lower() for name, cell in document.meta.items() if _LIST.match(cell)}
    cells = {name: key for name, key in names.items() if key in span_lists.KEYS}
    if not cells:
        return document
    with source.at(line):
        values = {key: _value(document.meta[name]) for name, key in cells.items()}
        record = span_lists.as_own({"text": document.text, **values})
    if record.get("spans") is values.get("spans"):
        return document
    spans = read_record(
        {"text": document.text, "spans": record["spans"]},
        line,
        source,
        ReadOptions(skip_mismatches=options.skip_mismatches, warn=options.warn),
    ).spans
    return replace(document, spans=spans, meta={k: v for k, v in document.meta.items() if k not in cells})


def _value(cell: str) -> Any:
    with suppress(UserError):
        return parse_json(cell)
    if len(cell) < _LONGEST_LITERAL:
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return parse_json(json.dumps(ast.literal_eval(cell)))
    if re.match(r"\W+(?:\d|start|begin|entities)", cell):
        raise UserError("its list of spans is cut short, or is not valid JSON.")
    return cell
