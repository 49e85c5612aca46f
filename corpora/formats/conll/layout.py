"""Finding which columns of a CoNLL file hold its tokens and its entities' tags."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from corpora.formats.conll.building import TAG
from corpora.formats.tabular.tables import column_key

DOCSTART = re.compile(r"\s*\"?-DOCSTART-(?:[ \t]+\((\S+)\))?", re.IGNORECASE)

# The phrases of CoNLL-2000 and -2003, and the GENIA tagger's.
_CHUNKS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
_TOKEN_NAMES = ("token", "tokens", "word", "words", "form", "text")
_TAG_NAMES = (
    "ner",
    "nertag",
    "nertags",
    "gold",
    "entity",
    "tag",
    "tags",
    "label",
    "labels",
    "bio",
    "iob",
    "ne",
)
_SENTENCE_NAMES = ("sentence", "sentenceid", "sentenceidx", "sentencenumber", "sent", "sentid")
_DOCUMENT_NAMES = ("document", "documentid", "doc", "docid", "pmid")
_TITLE_LINES = 8


@dataclass(frozen=True, slots=True)
class Layout:
    """Columns are counted from 0. A `tag` of -1 is the last, which also holds in a row with fewer columns."""

    token: int = 0
    tag: int = -1
    sentence: int | None = None
    document: int | None = None
    # The line that names the columns, counted from 1, or else 0.
    header: int = 0
    # None for tabs or spaces, with no quoting.
    separator: str | None = None
    # Other columns that hold entities' tags.
    passed_over: tuple[int, ...] = ()
    only_chunks: bool = False

    def cells(self, line: str) -> list[str]:
        if self.separator:
            with suppress(csv.Error):
                return [cell.strip(" ") for cell in next(csv.reader([line], delimiter=self.separator), [])]
        if "\t" in line.strip(" \t") or (self.header and "\t" in line):
            # Under a header, an empty cell still is a column.
            return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t") if cell or self.header]
        return re.split(" +", line.strip(" \t"))


def find_layout(head: str) -> Layout | None:
    lines = _lines(head)
    return _named_layout(lines) or _with_tags(Layout(), _sample(Layout(), lines))


def is_conll(head: str) -> bool:
    lines = _lines(head)
    if DOCSTART.match(head) or _named_layout(lines):
        return True
    # A line or two of prose may have "type O" or "B-cell" in the same place by chance.
    rows = _sample(Layout(), lines)
    layout = _with_tags(Layout(), rows)
    if layout is None or 2 * sum(len(row) == len(rows[0]) for row in rows) <= len(rows):
        return False
    return len(rows) > 3 or (_all_end_in_tags(rows) and (len(rows[0]) == 2 or len(rows) > 1 or "\t" in head))


def _all_end_in_tags(rows: Sequence[list[str]]) -> bool:
    return all(len(row) > 1 and TAG.fullmatch(row[-1]) for row in rows)


def _lines(head: str) -> list[str]:
    return re.split(r"\r\n|[\r\n]", head, maxsplit=3000)[:3000]


def _sample(layout: Layout, lines: Sequence[str]) -> list[list[str]]:
    rows = (layout.cells(line) for line in lines if not DOCSTART.match(line) and not line.startswith("#"))
    return [row for row in rows if "".join(row).strip()]


def _named_layout(lines: Sequence[str]) -> Layout | None:
    """The layout under a row that names the tokens' column, and has no tag where the rows below it have theirs."""
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for separator in (",", ";", "|", None):
            plain = Layout(
                header=number, separator="\t" if separator is None and '"\t' in line else separator
            )
            names = [column_key(name) for name in plain.cells(line)]
            token = _find(names, _TOKEN_NAMES)
            if token is None or len(names) < 2 or any(map(TAG.fullmatch, plain.cells(line))):
                continue
            rows = _sample(plain, lines[number:])
            layout = _with_tags(plain, rows, names)
            is_named = len(rows) > 3 or _find(names, _TAG_NAMES) is not None
            # A table of sentences may also have the columns Text and Label.
            if (
                layout
                and is_named
                and 10 * sum(" " in "".join(row[token : token + 1]) for row in rows) <= len(rows)
            ):
                sentence, document = _find(names, _SENTENCE_NAMES), _find(names, _DOCUMENT_NAMES)
                return replace(layout, token=token, sentence=sentence, document=document)
    return None


def _find(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)


def _with_tags(layout: Layout, rows: Sequence[list[str]], names: Sequence[str] = ()) -> Layout | None:
    """The tags are in the column that is named for them, or else in the last whose tags are not those of chunks."""
    widths = [len(row) for row in rows]
    width = max(set(widths), key=widths.count, default=0)
    columns = (*range(min(width, 30) - 1, -1 if names else 0, -1),)
    labels = {column: found for column in columns if (found := _labels(rows, column)) is not None}
    if not names and (last := _labels(rows, -1)) is not None:
        labels = {-1: last} | {column: found for column, found in labels.items() if column != width - 1}
    # Under a header that leaves no doubt, broken rows are an error and not a reason to read it as something else.
    if not labels and {"token", "word"} & {*names} and (column := _find(names, _TAG_NAMES)) is not None:
        named_cells = (cell for row in rows for cell in row[column : column + 1])
        labels = {column: set()} if any(cell == "O" or cell[:2] == "B-" for cell in named_cells) else {}
    if not labels:
        return None
    entities = [column for column, found in labels.items() if not (found and found <= _CHUNKS)]
    named = [names.index(name) for name in _TAG_NAMES if name in names and names.index(name) in entities]
    tag = (named or entities or list(labels))[0]
    numbered = tag != 1 and all(len(row) > 2 and row[0].isdigit() for row in rows[:-1] or rows)
    return replace(
        layout,
        token=int(numbered),
        tag=tag,
        passed_over=tuple(column for column in entities if column != tag and labels[column]),
        only_chunks=not entities and width > 2 and len(labels[tag]) > 1,
    )


def _labels(rows: Sequence[list[str]], column: int) -> set[str] | None:
    """The labels in a column, if it is one of tags."""
    cells = (row[column] for row in rows if len(row) > max(column, 1))
    tags = [tag for tag in map(TAG.fullmatch, cells) if tag]
    if len(tags) > 0.6 * len(rows) and any(tag[0] in "Oo" or len(tag[0]) > 1 for tag in tags):
        return {tag[3] for tag in tags if tag[3]}
    return None
