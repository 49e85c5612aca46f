"""DIANN: a file a document, with inline tags. It is not XML, since `<` and `&` stand for themselves."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from corpora.document import Document, Span
from corpora.files.document_ids import FileNames, file_content, id_of_file
from corpora.files.losses import Losses, count_dropped
from corpora.files.options import ReadOptions
from corpora.files.sources import Source

TAG = re.compile(r"<(/?)(dis|neg|scp)>", re.IGNORECASE)
LABELS = {"scp": "Scope", "neg": "Negation", "dis": "Disability"}

_TAGS = {name.casefold(): tag for tag, label in LABELS.items() for name in (tag, label)}
_PUBLISHED_FOLDER = re.compile(r"_(Training|Test)/Annotated/[^/]+$")


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    tagged = source.text()
    spans: list[Span] = []
    unclosed: dict[str, list[tuple[int, int]]] = {tag: [] for tag in LABELS}
    removed = 0
    for match in TAG.finditer(tagged):
        tag, offset = match[2].lower(), match.start() - removed
        removed += len(match[0])
        if not match[1]:
            unclosed[tag].append((len(spans), match.start()))
            spans.append(Span(offset, offset, LABELS[tag]))
        elif not unclosed[tag]:
            raise source.error(_line(tagged, match.start()), f"</{tag}> closes no <{tag}>.")
        else:
            index, _ = unclosed[tag].pop()
            if spans[index].start == offset:
                raise source.error(_line(tagged, match.start()), f"<{tag}> encloses no text.")
            spans[index] = replace(spans[index], end=offset)
    for tag, opened in unclosed.items():
        if opened:
            raise source.error(_line(tagged, opened[0][1]), f"<{tag}> is never closed.")
    yield Document(
        TAG.sub("", tagged), id=id_of_file(source), spans=tuple(spans), split=published_split(source)
    )


def published_split(source: Source) -> str | None:
    match = _PUBLISHED_FOLDER.search(source.name)
    return {"Training": "train", "Test": "test"}[match[1]] if match else None


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def write(documents: Iterable[Document], losses: Losses) -> Iterator[tuple[str, bytes]]:
    names = FileNames(losses)
    for document in documents:
        count_dropped(document, losses)
        yield f"{names.stem(document)}.txt", file_content(_tagged(document, losses))


def held_spans(document: Document) -> list[Span]:
    """The spans that have a tag and cross no other, outer ones first."""
    spans = [span for span in document.spans if span.label.casefold() in _TAGS]
    spans.sort(key=lambda span: (span.start, -span.end, _TAGS[span.label.casefold()] != "scp"))
    kept: list[Span] = []
    ends: list[int] = []
    for span in spans:
        ends = [end for end in ends if end > span.start]
        if not ends or span.end <= ends[-1]:
            kept.append(span)
            ends.append(span.end)
    return kept


def _tagged(document: Document, losses: Losses) -> str:
    text, changed = TAG.subn(r"‹\1\2›", document.text)
    losses["tags in the text itself rewritten with ‹ and ›"] += changed
    spans, taggable = held_spans(document), sum(span.label.casefold() in _TAGS for span in document.spans)
    losses["spans dropped that are not a Disability, Negation or Scope"] += len(document.spans) - taggable
    losses["spans dropped that cross another"] += taggable - len(spans)
    tags: list[tuple[int, str]] = []
    opened: list[tuple[int, str]] = []
    for span in spans:
        while opened and opened[-1][0] <= span.start:
            tags.append(opened.pop())
        losses["discontinuous spans written as their whole extent"] += bool(span.fragments)
        tag = _TAGS[span.label.casefold()]
        tags.append((span.start, f"<{tag}>"))
        opened.append((span.end, f"</{tag}>"))
    pieces, done = [], 0
    for offset, markup in (*tags, *reversed(opened)):
        pieces += [text[done:offset], markup]
        done = offset
    return "".join(pieces) + text[done:]
