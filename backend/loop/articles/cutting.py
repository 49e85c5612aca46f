"""A document as tasks: with its paragraphs on lines of their own, and cut by section if it is long."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from backend.domain.digests import digest
from backend.domain.sections import SECTION, Section
from backend.loop.articles.definitions import borrowed_definitions
from backend.loop.articles.places import moved_passage, moved_span
from corpora import Document
from corpora.document import Passage, text_hash
from corpora.files.document_ids import required_id
from corpora.formats.articles import jats

# PubMed Central's BioC has `section_type`, and headings of the types title_1, title_2 and abstract_title_1.
_SECTION_KEYS = (jats.SECTION, "section_type")
_HEADING = re.compile(rf"{jats.HEADING}|(\w+_)?title(_\d)?")
_LINE = re.compile(r"\S[^\r\n]*")


def as_tasks(document: Document, cut_at: int) -> list[Document]:
    """The document itself, or its sections. Each has the document's id, and the spans that lie within it."""
    if SECTION in document.meta:
        return [document]
    passages = document.passages
    is_article = len(passages) > 2 and all(a.start < b.start >= a.end for a, b in pairwise(passages))
    breaks = _breaks(document.text, passages) if is_article else []
    starts = [0]
    if 0 < cut_at < len(document.text) and (is_article or not passages):
        paragraphs = passages or [Passage(*line.span()) for line in _LINE.finditer(document.text)]
        starts += _cuts([p for p in paragraphs if document.text[p.start : p.end].strip()], cut_at)
    if len(starts) == 1 and not breaks:
        return [document]
    shown = "\n".join(document.text[a + 1 : b] for a, b in pairwise([-1, *breaks, len(document.text)]))
    article, sections = (digest(document.text), text_hash(document.text)), []
    name = required_id(document) if len(starts) > 1 else document.id
    for number, (start, stop) in enumerate(pairwise([*starts, len(shown)]), 1):
        within = [p for p in passages if start <= p.start and (p.start < stop or number == len(starts))]
        end = max([start + len(shown[start:stop].rstrip()), *(passage.end for passage in within)])
        text = shown[start:end]
        place = Section(
            *article,
            number,
            len(starts),
            start,
            after=document.text[end:stop],
            sent=digest(text),
            breaks=tuple(at - start for at in breaks if start <= at < end),
            definitions=borrowed_definitions(shown, start, end),
        )
        sections.append(
            replace(
                document,
                text=text,
                # Its id is what holds an article's sections together.
                id=name,
                spans=tuple(
                    moved_span(s, -start) for s in document.spans if start <= s.start and s.end <= end
                ),
                passages=tuple(moved_passage(passage, -start) for passage in within),
                meta={**document.meta, SECTION: place.to_json()},
            )
        )
    return sections


def _breaks(text: str, passages: Sequence[Passage]) -> list[int]:
    """The spaces between passages that no line break parts. Replacing one moves no offset."""
    gaps = (range(before.end, after.start) for before, after in pairwise(passages))
    return [at for gap in gaps if set(text[gap.start : gap.stop]) == {" "} for at in gap[:2]]


def _cuts(paragraphs: Sequence[Passage], most: int) -> Iterator[int]:
    """Where each task but the first starts. Short sections share a task, and a long one starts its own."""
    start = None
    for section in _runs(paragraphs, level=0):
        for piece in _pieces(section, most, level=1):
            is_long = piece[0] is section[0] and _length(section) > most
            if start is None:
                start = piece[0].start
            elif is_long or piece[-1].end - start > most:
                yield (start := piece[0].start)


def _pieces(run: Sequence[Passage], most: int, *, level: int) -> Iterator[Sequence[Passage]]:
    if _length(run) <= most or level > 2:
        yield run
    else:
        for part in _runs(run, level=level):
            yield from _pieces(part, most, level=level + 1)


def _runs(paragraphs: Sequence[Passage], *, level: int) -> Iterator[Sequence[Passage]]:
    """The sections (level 0), subsections (1) or paragraphs (2). A heading stays with what follows it."""
    first = 0
    for at, (before, after) in enumerate(pairwise(paragraphs), 1):
        titles = [[p.attributes.get(key) for key in _SECTION_KEYS] for p in (before, after)]
        is_heading = bool(_HEADING.fullmatch(after.type))
        starts = (titles[0] != titles[1] or after.type == "title_1", is_heading, True)[level]
        if starts and not _HEADING.fullmatch(before.type) and before.type != "front":
            yield paragraphs[first:at]
            first = at
    if paragraphs:
        yield paragraphs[first:]


def _length(run: Sequence[Passage]) -> int:
    return run[-1].end - run[0].start
