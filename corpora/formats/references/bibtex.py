"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry, ParsingFailedBlock

from corpora.document import Document
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.references.latex import from_latex
from corpora.formats.references.papers import Reference, documents, find_pmid

_ENTRY = re.compile(r"\s*@\s*\w+\s*[{(]")
_ENCLOSED = re.compile(r'\A\s*(?:"(.*)"|\{(.*)\})\s*\Z', re.DOTALL)

# The library logs what it cannot parse, with the text. The error that is raised here says where it is.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    return documents(_references(source), source, options)


def _references(source: Source) -> Iterator[Reference]:
    for line, text in _blocks(source):
        for block in parse_string(text, parse_stack=[]).blocks:
            repeats = isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock)
            entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) and repeats else block
            if isinstance(entry, ParsingFailedBlock):
                raise source.error(line, "this is not a whole BibTeX entry. Check its braces and commas.")
            if isinstance(entry, Entry):
                yield _reference(entry)


def _blocks(source: Source) -> Iterator[tuple[int, str]]:
    """One entry at a time, since the parser holds all that it is given."""
    lines: list[str] = []
    start, length = 1, 0
    for number, line in source.lines():
        if _ENTRY.match(line):
            yield start, "\n".join(lines)
            lines, start, length = [], number, 0
        lines.append(line)
        length += len(line) + 1
        source.check_length(start, length)
    yield start, "\n".join(lines)


def _reference(entry: Entry) -> Reference:
    # The library takes the quotation marks or braces off a value only if no field of its entry is repeated.
    values = ((field.key.lower(), _ENCLOSED.sub(r"\1\2", str(field.value)).strip()) for field in entry.fields)
    fields = {key: value for key, value in values if value}

    def value(*keys: str) -> str:
        return next(filter(None, map(fields.get, keys)), "")

    return Reference(
        title=from_latex(value("title")),
        abstract=from_latex(value("abstract")),
        pmid=find_pmid(
            stated=[value("pmid", "pubmed_id"), value("eprint") if value("eprinttype") == "pubmed" else ""],
            notes=map(value, ("note", "url")),
        ),
        doi=value("doi").replace("\\", "").strip("{}"),
        key=entry.key,
        journal=from_latex(value("journal", "journaltitle", "booktitle")),
        date=value("year", "date"),
    )
