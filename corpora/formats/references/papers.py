"""What every format says of a paper, as a document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from corpora.document import Document
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.articles.meta import RETRACTED
from corpora.formats.passages import NO_ABSTRACT, joined
from corpora.formats.references.markup import unmarked

_PMID = re.compile(r"(?:PMID:?\s*|pubmed\.ncbi\.nlm\.nih\.gov/|ncbi\.nlm\.nih\.gov/pubmed/)([0-9]{1,8})\b")


@dataclass(frozen=True, slots=True, kw_only=True)
class Reference:
    title: str
    abstract: str
    pmid: str = ""
    doi: str = ""
    # The file's own name for the record.
    key: str = ""
    journal: str = ""
    date: str = ""
    retracted: bool = False


def find_pmid(
    *, stated: Iterable[str] = (), notes: Iterable[str] = (), accession: str = "", database: str = ""
) -> str:
    """A PMID from a field for it, from a note or link, or from the accession number of a record of PubMed's."""
    from_pubmed = not database or re.search("pubmed|medline|nlm", database, re.IGNORECASE)
    numbers = (*stated, *_PMID.findall(" ".join(notes)), accession if from_pubmed else "")
    return next((number for number in numbers if re.fullmatch("[0-9]{1,8}", number)), "")


def documents(references: Iterable[Reference], source: Source, options: ReadOptions) -> Iterator[Document]:
    empty = titles_only = 0
    for reference in references:
        abstract = "" if NO_ABSTRACT.fullmatch(abstract := unmarked(reference.abstract)) else abstract
        document = joined((("title", unmarked(reference.title)), ("abstract", abstract)))
        if not document.text:
            empty += 1
            continue
        titles_only += not abstract
        doi = re.sub(r"(?i)^(?:https?://(?:dx\.)?doi\.org/|doi:\s*)", "", reference.doi)
        year = re.search(r"\b[12][0-9]{3}\b", reference.date)
        meta = {
            "journal": reference.journal,
            "year": year and year[0],
            "doi": doi,
            RETRACTED: reference.retracted,
        }
        id = reference.pmid or doi or reference.key or None
        yield replace(document, id=id, meta={key: value for key, value in meta.items() if value})
    if empty:
        options.warn(
            f"{source.name}: {empty} record(s) have neither a title nor an abstract, and were left out."
        )
    if titles_only:
        options.warn(
            f"{source.name}: {titles_only} record(s) have no abstract, so only their titles were read."
        )
