"""JATS, for input: PubMed Central's `.nxml` files, and the article sets that `efetch` gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from corpora.document import Document, Passage
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.files.xml_records import Element, stream_records
from corpora.formats.articles.inline import marked_up, one_line, plain, tag_of
from corpora.formats.articles.meta import FULL_TEXT, LICENCE, PMCID, RETRACTED

# The attributes of a passage that hold the titles of its section and of the innermost one below that.
SECTION, SUBSECTION = "section", "subsection"
HEADING = "heading"

_SECTIONS = {"sec", "app", "abstract", "trans-abstract", "boxed-text"}
_FLOATS = {"fig", "fig-group", "table-wrap", "table-wrap-group", "supplementary-material", "media"}
_PARAGRAPHS = {"p", "def-item", "disp-formula", "verse-line"}
_BLOCKS = {"list", "def-list", "disp-quote", "statement", "p", "preformat"}
_LEFT_OUT = {"ref-list", "fn-group", "ack", "sec-meta", "table", "array", "title", "label", "permissions"}
_HREF = "{http://www.w3.org/1999/xlink}href"
# What PubMed Central puts in the body of an article that it has only as images of its pages.
_ONLY_PDF = re.compile(r"The full text of this article is available (?:only )?as a PDF.{0,30}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Part:
    text: str
    type: str
    titles: tuple[str, ...]


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    for article in stream_records(source, "{*}article"):
        document = _document(article)
        if not document.meta.get(FULL_TEXT):
            options.warn(
                f"{source.name}: article {document.id or 'without an id'} has no body, as when its publisher "
                "withholds it or its pages are images. Only its title and abstract were read."
            )
        yield document


def _document(article: Element) -> Document:
    for element in article.iter():
        element.tag = tag_of(element)

    def found(*paths: str) -> str:
        return next(filter(None, (plain(article.find(f"front/{path}")) for path in paths)), "")

    def known_as(*kinds: str) -> str:
        return found(*(f"article-meta/article-id[@pub-id-type='{kind}']" for kind in kinds))

    title = ": ".join(filter(None, (found(f"*/title-group/{tag}") for tag in ("article-title", "subtitle"))))
    abstracts = article.findall("front/*/abstract") or article.findall("front/*/trans-abstract")
    body = [part for element in article.findall("body") for part in _parts(element, (), "paragraph")]
    if not any(part.type == "paragraph" and _ONLY_PDF.sub("", part.text) for part in body):
        body = []
    parts = [_Part(title, "title", ())]
    for abstract in abstracts:
        parts += _section(abstract, (), "abstract", untitled="Abstract")
    parts += body
    for appendix in article.iterfind("back//app"):
        parts += _section(appendix, (), "paragraph", untitled="Appendix")
    for floats in article.xpath("floats-group | floats-wrap | back/fig | back/table-wrap"):  # type: ignore[union-attr]
        parts += _part(floats, ("Figures and tables",), "paragraph")  # type: ignore[arg-type]
    number = known_as("pmcid", "pmc").upper().removeprefix("PMC")
    meta = {
        "journal": found("journal-meta//journal-title"),
        "year": found("article-meta/pub-date/year"),
        "doi": known_as("doi"),
        PMCID: number and f"PMC{number}",
        LICENCE: _licence(article),
        FULL_TEXT: bool(body),
        RETRACTED: article.find("front//related-article[@related-article-type='retraction-forward']")
        is not None,
    }
    return replace(
        _laid_out([part for part in parts if part.text]),
        id=known_as("pmid") or str(meta[PMCID] or meta["doi"]) or None,
        meta={key: value for key, value in meta.items() if value},
    )


def _licence(article: Element) -> str:
    for licence in article.iterfind("front/article-meta//license"):
        links = (link.get(_HREF) for link in licence.iter("license", "ext-link", "uri"))
        if terms := plain(licence.find("license_ref")) or next(filter(None, links), "") or plain(licence):
            return terms
    return ""


def _section(element: Element, titles: tuple[str, ...], kind: str, *, untitled: str = "") -> Iterator[_Part]:
    title = plain(element.find("title")) or untitled
    titles = (*titles, title) if title else titles
    if parts := list(_parts(element, titles, kind)):
        yield _Part(title, HEADING, titles)
        yield from parts


def _parts(parent: Element, titles: tuple[str, ...], kind: str) -> Iterator[_Part]:
    for element in parent:
        yield from _part(element, titles, kind)


def _part(element: Element, titles: tuple[str, ...], kind: str) -> Iterator[_Part]:
    if element.tag in _SECTIONS:
        yield from _section(element, titles, kind)
    elif element.tag in _FLOATS:
        caption = plain(element.find("caption"))
        label = plain(element.find("label")).rstrip(".:")
        yield _Part(f"{label}. {caption}" if label and caption else caption, "caption", titles)
        for inner in element:
            if inner.tag in _FLOATS:
                yield from _part(inner, titles, kind)
    elif element.tag == "preformat":
        # The text of a scanned page. Only its line ends show which hyphens divide a word.
        lines = "\n".join(map(str.strip, marked_up(element, "", _LEFT_OUT).split("\n")))
        yield from (_Part(text.strip(), kind, titles) for text in lines.split("\n\n"))
    elif element.tag in _PARAGRAPHS:
        yield from _paragraph(element, titles, kind)
    elif element.tag not in _LEFT_OUT:
        yield from _parts(element, titles, kind)


def _paragraph(element: Element, titles: tuple[str, ...], kind: str) -> Iterator[_Part]:
    """A list interrupts its paragraph. A figure, which may be anchored in mid-sentence, comes after it."""
    text, floats = element.text or "", []
    for child in element:
        if child.tag in _FLOATS or child.tag in _SECTIONS:
            floats.append(child)
            text += "\n"
        elif child.tag in _BLOCKS:
            yield _Part(one_line(text), kind, titles)
            yield from _part(child, titles, kind)
            text = ""
        else:
            text += marked_up(child, text[-20:], _LEFT_OUT)
        text += child.tail or ""
    yield _Part(one_line(text), kind, titles)
    for child in floats:
        yield from _part(child, titles, kind)


def _laid_out(parts: list[_Part]) -> Document:
    """An empty line parts the passages, except that a heading stands directly above its text."""
    pieces: list[str] = []
    passages: list[Passage] = []
    start = 0
    for part in parts:
        titles = dict(zip((SECTION, SUBSECTION), part.titles[:1] + part.titles[1:][-1:], strict=False))
        passages.append(Passage(start, start + len(part.text), part.type, attributes=titles))
        pieces += [part.text, "\n" if part.type == HEADING else "\n\n"]
        start += len(part.text) + len(pieces[-1])
    return Document("".join(pieces[:-1]), passages=tuple(passages))
