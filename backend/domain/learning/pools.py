"""A project's pool: the documents that Curaloop keeps until they are worth a curator's time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Draw:
    """How things stood when the shortlist was drawn, and how long it then was."""

    documents: int
    shards_scored: int
    clock: int
    finished: int
    queue: int
    by_relevance: bool
    listed: int
    # How many waiting documents were relevant, if the finished tasks set any apart.
    relevant: int | None


@dataclass(frozen=True, slots=True)
class Tagging:
    """A request to tag the whole pool. Each shard notes the last `round` that has tagged it."""

    round: int
    began: str
    version: str
    # Digests of the project's labels and types, and of its guidelines, when it began.
    shape: str
    guidance: str
    # Counts the shards that have gained or lost their facts since.
    changes: int = 0
    stopped: bool = False


@dataclass(frozen=True, slots=True)
class Pool:
    """`scored` documents have been through some version of the model."""

    next_number: int = 0
    documents: int = 0
    scored: int = 0
    shards_scored: int = 0
    # Until when more documents are expected from an addition that is under way.
    growing_until: datetime | None = None
    # Set by `disconnect`. It counts for as long as the project is not connected.
    stopped: bool = False
    # Curaloop has stored every task up to this id.
    listed_through: int | None = None
    draw: Draw | None = None
    tagging: Tagging | None = None
    # The documents that the lead wants at the front of the queue.
    wanted: Sequence[int] = ()


@dataclass(frozen=True, slots=True)
class Shortlisted:
    """The shortlist is in order of relevance. `rank` is None until the present model has scored the document."""

    number: int
    place: int
    relevant: bool
    rank: float | None = None


@dataclass(frozen=True, slots=True)
class Claim:
    """A document that was chosen for Label Studio, and whose tasks are not yet known. It has a hash for each."""

    number: int
    text_hashes: Sequence[str]
    sent_at: datetime


@dataclass(frozen=True, slots=True)
class TaskCounts:
    """The pool's tasks. Those that are `done` include the `skipped` ones."""

    queued: int
    done: int
    skipped: int
    deleted: int


@dataclass(frozen=True, slots=True)
class Search:
    """What the worker is to fetch from PubMed. A `saved` one is repeated on the project's schedule."""

    id: int
    query: str | None
    pmids: Sequence[str]
    full_text: bool
    saved: bool
    # When the last fetch that came to its end began, and what it added.
    fetched_at: datetime | None
    added: int
    notes: Sequence[str]
    failed_at: datetime | None
    problem: str | None
    # Whether PubMed has refused the query itself, which asking again cannot mend.
    refused: bool = False

    @property
    def title(self) -> str:
        listed = f"{len(self.pmids):,} listed PMID{'s' * (len(self.pmids) != 1)}"
        return (self.query or listed) + " (full text)" * self.full_text
