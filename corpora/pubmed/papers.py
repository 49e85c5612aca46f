"""The documents for a query or a list of PMIDs, fetched a batch at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import date
from itertools import chain, islice
from types import ModuleType

from corpora.document import Document
from corpora.errors import UserError
from corpora.files.options import ReadOptions, Warn, log_warning
from corpora.files.sources import Source
from corpora.formats.articles import jats, pubmed
from corpora.formats.articles.meta import FULL_TEXT, PMCID, RETRACTED
from corpora.progress import Progress, silent
from corpora.pubmed.eutils import Eutils, PassingFault, Service, Unreadable, connected
from corpora.pubmed.search import Search

# Given some PMIDs, says which of them the caller already has.
Held = Callable[[Sequence[str]], Collection[str]]

RECORDS_AT_ONCE, ARTICLES_AT_ONCE = 200, 20


def none_held(pmids: Sequence[str]) -> Collection[str]:
    return ()


@dataclass(slots=True)
class Papers:
    """Iterate once for the documents, whose ids are their PMIDs. Nothing is asked of NCBI before that.

    `since` keeps a query to the papers that PubMed added on that day or later. The papers that `held` names
    are not fetched. At the end, `warn` is told of those that gave nothing or are retracted.
    """

    service: Service
    _: KW_ONLY
    query: str | None = None
    pmids: Sequence[str] = ()
    full_text: bool = False
    since: date | None = None
    held: Held = none_held
    warn: Warn = log_warning
    progress: Progress = silent
    passed_over: int = field(default=0, init=False)
    missing: list[str] = field(default_factory=list, init=False)
    retracted: list[str] = field(default_factory=list, init=False)
    abstract_only: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if self.query is not None and not self.query.strip():
            raise UserError("The PubMed query is empty.")

    def __iter__(self) -> Iterator[Document]:
        listed = dict.fromkeys(self.pmids)
        with connected(self.service) as eutils:
            search = Search(eutils, self.query, self.since, self.warn) if self.query else None
            wanted = chain(listed, (pmid for pmid in search or () if pmid not in listed))
            done = 0
            while batch := list(islice(wanted, RECORDS_AT_ONCE)):
                self.progress("Fetching from PubMed", done, len(listed) + (search.count if search else 0))
                done += len(batch)
                held = set(self.held(batch))
                new = [pmid for pmid in batch if pmid not in held]
                self.passed_over += len(batch) - len(new)
                records = self._records(eutils, new)
                yield from self._articles(eutils, records) if self.full_text else records
        for note in self._notes():
            self.warn(note)

    def _records(self, eutils: Eutils, pmids: list[str]) -> list[Document]:
        found = {record.id: record for record in _fetch(eutils, "pubmed", pmids) if record.text}
        self.missing += [pmid for pmid in pmids if pmid not in found]
        self.retracted += [pmid for pmid in pmids if pmid in found and found[pmid].meta.get(RETRACTED)]
        return [found[pmid] for pmid in pmids if pmid in found]

    def _articles(self, eutils: Eutils, records: list[Document]) -> Iterator[Document]:
        """Each record's full text where PubMed Central gives it, and otherwise the record."""
        for start in range(0, len(records), ARTICLES_AT_ONCE):
            batch = records[start : start + ARTICLES_AT_ONCE]
            numbers = [record.meta[PMCID].removeprefix("PMC") for record in batch if PMCID in record.meta]
            whole = [
                article for article in _readable_articles(eutils, numbers) if article.meta.get(FULL_TEXT)
            ]
            found = {
                name: article for article in whole for name in (article.id, article.meta.get(PMCID)) if name
            }
            for record in batch:
                if article := found.get(record.meta.get(PMCID, "")) or found.get(str(record.id)):
                    yield replace(article, id=record.id, meta={**article.meta, **record.meta})
                else:
                    self.abstract_only.append(str(record.id))
                    yield record

    def _notes(self) -> Iterator[str]:
        if self.missing:
            yield f"PubMed gave nothing for {len(self.missing):,} PMID(s): {', '.join(self.missing)}"
        if self.retracted:
            yield f"{len(self.retracted):,} paper(s) are retracted, and marked so: {_some(self.retracted)}"
        if self.abstract_only:
            yield (
                f"PubMed Central gives no readable full text for {len(self.abstract_only):,} paper(s), "
                f"so their abstracts were taken: {_some(self.abstract_only)}"
            )


def _readable_articles(eutils: Eutils, numbers: list[str]) -> list[Document]:
    """One article that cannot be read must not stop every run at the same place."""
    try:
        return _fetch(eutils, "pmc", numbers)
    except Unreadable:
        alone = ([number] for number in numbers if len(numbers) > 1)
        return [article for one in alone for article in _readable_articles(eutils, one)]


def _some(pmids: list[str]) -> str:
    return ", ".join(pmids[:20]) + (f" and {len(pmids) - 20:,} more" if len(pmids) > 20 else "")


_READERS: dict[str, tuple[ModuleType, str]] = {
    "pubmed": (pubmed, "<PubmedArticleSet"),
    "pmc": (jats, "<pmc-articleset"),
}


def _fetch(eutils: Eutils, database: str, ids: list[str]) -> list[Document]:
    reader, root = _READERS[database]

    def read(source: Source) -> list[Document]:
        # An error page may come with status 200, and must not pass for ids that PubMed lacks.
        if root not in source.head():
            raise PassingFault("its reply is not a set of articles")
        return list(reader.read(source, ReadOptions(warn=lambda message: None)))

    if not ids:
        return []
    return eutils.ask("efetch", {"db": database, "id": ",".join(ids), "retmode": "xml"}, read)
