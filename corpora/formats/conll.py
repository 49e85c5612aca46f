"""CoNLL: a token and its tag on each line, and an empty line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import IO
from urllib.parse import quote, unquote

from corpora.document import Document, Span
from corpora.files import limits
from corpora.files.losses import Losses, count_dropped
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.text.tagged_tokens import cut_tokens, iob2_tags
from corpora.text.tokens import split_sentences

_DOCSTART = re.compile(r"\s*-DOCSTART-(?:[ \t]+\((\S+)\))?", re.IGNORECASE)
_TAG = re.compile(r"[Oo]|([BIESLU])|([BIESLUbieslu])[-_](\S.*)")
# The label of a corpus that tags with a bare B and I.
_UNNAMED = "Entity"


@dataclass(frozen=True, slots=True)
class _ColumnNumbers:
    token: int
    # -1 where it is the last column, which also holds in a row with fewer columns.
    tag: int


def _columns(line: str) -> list[str]:
    if "\t" in line.strip(" \t"):
        return [column.strip(" ") for column in line.rstrip(" \t").split("\t") if column]
    return re.split(" +", line.strip(" \t"))


def _sample(head: str) -> list[list[str]]:
    lines = [line for line in re.split(r"[\r\n]+", head)[:2000] if line.strip()]
    return [_columns(line) for line in lines if not _DOCSTART.match(line) and not line.startswith("#")]


def _find_columns(rows: list[list[str]]) -> _ColumnNumbers | None:
    """The tags are the last column that holds tags: CoNLL-2003 has chunk tags before them."""
    for tag in (-1, *range(min(max(map(len, rows), default=0), 30) - 1, 0, -1)):
        tags = [row[tag] for row in rows if len(row) > max(tag, 1) and _TAG.fullmatch(row[tag])]
        if len(tags) > 0.6 * len(rows) and any(value in "Oo" or len(value) > 1 for value in tags):
            numbered = tag != 1 and all(len(row) > 2 and row[0].isdigit() for row in rows[:-1] or rows)
            return _ColumnNumbers(int(numbered), tag)
    return None


def is_conll(head: str) -> bool:
    rows = _sample(head)
    if _DOCSTART.match(head):
        return True
    # A line or two of prose may have "type O" or "B-cell" in the same place by chance.
    columns = _find_columns(rows)
    if columns is None or 2 * sum(len(row) == len(rows[0]) for row in rows) <= len(rows):
        return False
    return len(rows) > 3 or (columns.tag == -1 and (len(rows[0]) == 2 or len(rows) > 1 or "\t" in head))


class _DocumentBuilder:
    """Joins tokens by spaces and sentences by line breaks, decoding IOB1, IOB2, IOBES and BILOU alike."""

    def __init__(self, id: str | None = None) -> None:
        self.id = id
        self.length = 0
        self._pieces: list[str] = []
        self._spans: list[Span] = []
        self._gap = ""
        self._open: str | None = None

    def add(self, token: str, prefix: str, label: str) -> None:
        start = self.length + len(self._gap)
        self._pieces += [self._gap, token]
        self.length, self._gap = start + len(token), " "
        if prefix in "IEL" and self._open == label:
            self._spans[-1] = replace(self._spans[-1], end=self.length)
        elif prefix != "O":
            self._spans.append(Span(start, self.length, label))
        self._open = label if prefix in "BI" else None

    def end_sentence(self) -> None:
        self._gap, self._open = "\n" if self.length else "", None

    def finish(self) -> Iterator[Document]:
        if self.length or self.id:
            yield Document("".join(self._pieces), id=self.id, spans=tuple(self._spans))


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    """Without `-DOCSTART-` lines, each sentence is a document."""
    columns = _find_columns(_sample(source.head())) or _ColumnNumbers(0, -1)
    marked = any(_DOCSTART.match(line) for _, line in source.lines())
    builder = _DocumentBuilder()
    for number, line in source.lines():
        if start := _DOCSTART.match(line):
            yield from builder.finish()
            builder = _DocumentBuilder(start[1] and unquote(start[1]))
        elif not line.strip():
            builder.end_sentence()
            if not marked:
                yield from builder.finish()
                builder = _DocumentBuilder()
        else:
            row = _columns(line)
            tag = _TAG.fullmatch(row[columns.tag]) if len(row) > max(columns.tag, columns.token + 1) else None
            # A comment, unless it is the token `#` with its tag.
            if line.startswith("#") and (tag is None or "=" in row[1:-1]):
                continue
            if tag is None:
                raise source.error(number, "expected a token and a tag such as O, B-Disease or I-Disease.")
            builder.add(row[columns.token], (tag[1] or tag[2] or "O").upper(), tag[3] or _UNNAMED)
            if builder.length > limits.DOCUMENT_CHARACTERS:
                with source.at(number):
                    limits.check_length(builder.length)
    yield from builder.finish()


def held_spans(document: Document) -> list[Span]:
    return iob2_tags(cut_tokens(document.text, document.spans), document.spans)[1]


def write(documents: Iterable[Document], stream: IO[bytes], losses: Losses) -> None:
    for document in documents:
        count_dropped(document, losses)
        spans = [replace(span, label=re.sub(r"\s", "_", span.label)) for span in document.spans]
        losses["labels written with _ for a space"] += sum(
            a != b for a, b in zip(spans, document.spans, strict=True)
        )
        tokens = cut_tokens(document.text, spans)
        tags, kept = iob2_tags(tokens, spans)
        losses["nested or overlapping spans dropped"] += len(spans) - len(kept)
        losses["discontinuous spans written as their whole extent"] += sum(bool(s.fragments) for s in kept)
        starts = {0} | {
            r.start
            for r in split_sentences(document.text, tokens, breaks=(p.start for p in document.passages))
            if tags[r.start][0] != "I"
        }
        # The id in brackets is the custom of the AIDA corpus; readers skip the rest of this line.
        id = re.sub(r"[%\s]", lambda match: quote(match[0]), document.id or "")
        name = f" ({id})" if id else ""
        lines, rebuilt = [f"-DOCSTART-{name}\tO"], []
        for index, (word, tag) in enumerate(zip(tokens.words, tags, strict=True)):
            lines += ["", f"{word}\t{tag}"] if index in starts else [f"{word}\t{tag}"]
            rebuilt += ["\n" if index in starts else " ", word]
        losses["texts whose spacing, and so offsets, changed"] += "".join(rebuilt[1:]) != document.text
        stream.write("\n".join((*lines, "", "")).encode())
