"""The file that PubMed saves as "Abstract (text)": paragraphs with no tags, told apart by their order."""

import re
from collections.abc import Iterator

from corpora.document import Document
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.references.papers import Reference, documents

# The journal and the year, as in `2. J Example Med. 2021 Mar;12(3):101-111.` A lone record has no number.
_CITATION = re.compile(r"(?:\d+\. )?(?P<journal>[^\n]{2,200}?)\. (?P<year>[12]\d{3})(?:[;:.(]|[ -][A-Z\d])")
_NUMBER = re.compile(r"\d+\. ")
_PMID = re.compile(r"^PMID: ?(\d+)(?:\s*\[[^\]\n]*\])?\s*$", re.MULTILINE | re.IGNORECASE)
_DOI = re.compile(r"^DOI: ?(\S+)", re.MULTILINE | re.IGNORECASE)
_IDS = re.compile(r"(?:DOI|PMCID|PMID|Bookshelf ID): ", re.IGNORECASE)
_RETRACTED = re.compile(r"RETRACTED ARTICLE$|Retraction in\b")
_BOOK = re.compile(r"In: [^\n]*|[^\n]*\[Internet\]\.|[^\n]{2,100}: [^\n]{2,200}; [12]\d{3}\b")
_ASIDE = re.compile(
    r"\[Article in |\[No authors listed\]|RETRACTED ARTICLE$"
    r"|(?:Author information|Collaborators|Publication Types?|MeSH Terms?|Substances|Grant Support"
    r"|Conflict of interest statement|Plain Language Summary):"
    r"|(?:Comment|Erratum|Update|Retraction|Republished|Expression of concern|Corrected and republished"
    r"|Retracted and republished|Reprint|Dataset (?:described|use reported)|Summary for patients|Original report)"
    r" (?:in|on|for|of|from)(?::|\s*\n)",
    re.IGNORECASE,
)
_RIGHTS = re.compile(r"©|\(c\) ?\d{4}|\bcopyright\b|rights reserved|^Published by\b", re.IGNORECASE)
_OTHER_ABSTRACT = "Publisher: "


def recognises(head: str) -> bool:
    head = "\n".join(head.splitlines()).strip()
    paragraphs = re.split(r"\n\s*\n", head, maxsplit=5)
    if len(paragraphs) < 4 or not (_PMID.search(head) or "\nAuthor information:" in head):
        return False
    is_book = "[Internet]" in paragraphs[2] or (_NUMBER.match(head) and _BOOK.match(paragraphs[2]))
    return bool(is_book) or any(_CITATION.match(_unwrapped(paragraph)) for paragraph in paragraphs[:2])


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    return documents(map(_reference, _records(source, options)), source, options)


def _paragraphs(source: Source) -> Iterator[tuple[int, str]]:
    lines: list[str] = []
    start = length = 0
    for number, line in source.lines():
        if line := line.lstrip("\ufeff").rstrip():
            start, length = start if lines else number, length + len(line)
            lines.append(line)
            source.check_length(number, length)
        elif lines:
            yield start, "\n".join(lines)
            length *= not _PMID.search("\n".join(lines))
            lines = []
    if lines:
        yield start, "\n".join(lines)


def _records(source: Source, options: ReadOptions) -> Iterator[list[str]]:
    """A record ends with its PMID, which only a statement of conflicts of interest may follow."""
    record: list[str] = []
    start = 0
    for line, paragraph in _paragraphs(source):
        is_citation = bool(_CITATION.match(_unwrapped(paragraph)))
        if not (record or is_citation or _NUMBER.match(paragraph) or not start):
            if not _ASIDE.match(paragraph):
                options.warn(f"{source.place(line)}: this paragraph belongs to no record, and was left out.")
            continue
        # What stands above the first citation is the file's title.
        if is_citation and _NUMBER.match(paragraph) and len(record) == 1 and not _NUMBER.match(record[0]):
            record = []
        start = start if record else line
        record.append(paragraph)
        if _PMID.search(paragraph) and _IDS.match(paragraph):
            yield record
            record = []
    if record:
        raise source.error(
            start, "this record does not end with its PMID, so the file was cut short. Save it again."
        )


def _reference(record: list[str]) -> Reference:
    *paragraphs, ids = record
    rest = [_unwrapped(paragraph) for paragraph in paragraphs if not _ASIDE.match(paragraph)]
    citation = _CITATION.match(rest[0]) if rest else None
    # A book has its title first, and its citation after its authors.
    title, *rest = rest[bool(citation) :] or [""]
    if not citation and (number := _NUMBER.match(title)):
        title = title[number.end() :]
    if rest and _is_authors(rest[0]):
        rest = rest[1:]
    if rest and not citation and _BOOK.match(rest[0]):
        rest = rest[1:]
    while (
        rest
        and len(rest[-1]) < 600
        and (rights := _RIGHTS.search(rest[-1]))
        and (rest[1:] or rights.start() < 30)
    ):
        rest.pop()
    own = [text for text in rest if not text.startswith(_OTHER_ABSTRACT)]
    doi, pmid = _DOI.search(ids), _PMID.search(ids)
    return Reference(
        title=title,
        abstract=" ".join(own or [text.removeprefix(_OTHER_ABSTRACT) for text in rest[:1]]),
        pmid=pmid[1] if pmid else "",
        doi=doi[1] if doi else "",
        journal=citation["journal"] if citation else "",
        date=citation["year"] if citation else "",
        retracted=any(map(_RETRACTED.match, paragraphs)),
    )


def _is_authors(paragraph: str) -> bool:
    words = paragraph.split()
    return len(words) < 8 or 2 * sum(word[0].islower() for word in words) < len(words)


def _unwrapped(paragraph: str) -> str:
    return " ".join(map(str.strip, paragraph.split("\n")))
