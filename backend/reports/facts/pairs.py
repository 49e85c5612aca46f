"""One row for a pair and type across documents."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from operator import attrgetter

from backend.reports.facts.spool import spool
from corpora.facts import Fact

_VALUES = attrgetter(*Fact.__slots__)
# Beside one max(), SQLite takes a plain column from the row that has the maximum.
_COUNTS = """
    SELECT place, max(merit) AS best,
        count(DISTINCT document) FILTER (WHERE doubt = '') AS documents,
        count(DISTINCT document) FILTER (WHERE doubt = '' AND curated),
        count(DISTINCT document) FILTER (WHERE doubt = 'absent'),
        count(DISTINCT document) FILTER (WHERE doubt = 'possible')
    FROM facts GROUP BY pair ORDER BY documents DESC, best DESC, pair
"""


@dataclass(frozen=True, slots=True)
class PairFact:
    """`documents` support the pair, and so many of those are `curated`. In others, an end is `absent` or `possible`.

    The `best` of its facts is one that supports it, if any does: a curated one, or else that with the highest score.
    """

    best: Fact
    documents: int
    curated: int
    absent: int
    possible: int


def by_pair(facts: Iterable[Fact]) -> Iterator[PairFact]:
    """The pairs that most documents support come first. They are counted and sorted on disk."""
    # With no name, the database is a temporary file.
    with spool() as waiting, closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE facts (pair, document, doubt, curated, merit, place)")
        rows = (_row(fact, waiting.add(_VALUES(fact))) for fact in facts)
        database.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)", rows)
        for place, _, *counts in database.execute(_COUNTS):
            yield PairFact(Fact(*waiting.at(place)), *counts)


def _row(fact: Fact, place: int) -> tuple[object, ...]:
    doubt, curated = fact.doubt, fact.source == "curated"
    merit = 4 * (not doubt) + 2 * curated + (fact.score or 0)
    return ascii(fact.pair), ascii(fact.document), doubt, curated, merit, place
