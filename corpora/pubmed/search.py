"""The PMIDs that a query finds, however many they are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

from corpora.files.options import Warn
from corpora.files.sources import Source
from corpora.files.xml_records import stream_records, text_of
from corpora.pubmed.eutils import BadQuery, Eutils, PassingFault

# PubMed gives no more of one search than this.
MOST_IDS = 9_999
_FIRST_DAY, _LAST_DAY = date(1700, 1, 1), date(2200, 1, 1)
_BACKEND_FAULT = re.compile(r"backend|temporar|try again|time.?out|unavailable", re.IGNORECASE)
_IGNORED = ("PhraseNotFound", "FieldNotFound", "QuotedPhraseNotFound", "PhraseIgnored")


@dataclass(frozen=True, slots=True)
class _Reply:
    count: int
    pmids: list[str]
    ignored: list[str]
    error: str = ""


@dataclass(slots=True)
class Search:
    """Iterate for the PMIDs. `count` is PubMed's own count of them, once the first has been asked for."""

    eutils: Eutils
    query: str
    since: date | None
    warn: Warn
    count: int = field(default=0, init=False)

    def __iter__(self) -> Iterator[str]:
        days = (self.since or _FIRST_DAY, _LAST_DAY)
        whole = self._ask(days if self.since else None)
        self.count = whole.count
        if whole.ignored:
            self.warn(f"PubMed does not know these parts of the query: {', '.join(whole.ignored)}.")
        given = 0
        for pmids in self._cut(whole, *days):
            given += len(pmids)
            yield from pmids
        if given < whole.count:
            self.warn(
                f"PubMed finds {whole.count:,} records but listed only {given:,}. It lists at most "
                f"{MOST_IDS:,} of those added on one day. Split the query into narrower ones."
            )

    def _cut(self, reply: _Reply, first: date, last: date) -> Iterator[list[str]]:
        """Halve the days until each part fits, and give the newest first."""
        if reply.count <= MOST_IDS or first == last:
            yield reply.pmids
            return
        middle = first + timedelta((last - first).days // 2)
        halves = ((middle + timedelta(1), last), (first, middle))
        newer = self._ask(halves[0])
        yield from self._cut(newer, *halves[0])
        older = self._ask(halves[1])
        if newer.count == older.count == reply.count:
            raise self.eutils.refusal("it ignores dates, so a search this large cannot be cut by them.")
        yield from self._cut(older, *halves[1])

    def _ask(self, days: tuple[date, date] | None) -> _Reply:
        fields = {"db": "pubmed", "term": self.query, "retmax": str(MOST_IDS)}
        if days:
            # A paper that is indexed late has an entry date in the past. Only its creation date shows it is new.
            fields["datetype"] = "crdt" if self.since else "edat"
            fields["mindate"], fields["maxdate"] = (f"{day:%Y/%m/%d}" for day in days)
        reply = self.eutils.ask("esearch", fields, _read_reply)
        if reply.error:
            raise self.eutils.refusal(f"it refuses the query ({reply.error}).", BadQuery)
        return reply


def _read_reply(source: Source) -> _Reply:
    for result in stream_records(source, "eSearchResult"):
        if error := text_of(result.find("ERROR")).strip():
            if _BACKEND_FAULT.search(error):
                raise PassingFault(f"its search failed ({error})")
            return _Reply(0, [], [], error)
        if (count := text_of(result.find("Count")).strip()).isdecimal():
            pmids = [text_of(pmid).strip() for pmid in result.iterfind("IdList/Id")]
            return _Reply(int(count), pmids, [text_of(words) for words in result.iter(*_IGNORED)])
    raise PassingFault("its reply is not the result of a search")
