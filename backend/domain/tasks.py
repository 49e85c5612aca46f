"""A project's tasks, with what the model made of them."""

from dataclasses import dataclass

from corpora import Document, Span


@dataclass(frozen=True, slots=True)
class CachedPrediction:
    """What one model version, asked for `heads`, made of a document, in the model's own labels."""

    version: str
    heads: tuple[str, ...]
    spans: tuple[Span, ...]
    uncertainty: float
    entropy: float
    # How many earlier tasks of the project have nearly the same text.
    repeats: int = 0


@dataclass(frozen=True, slots=True)
class Task:
    """`source` is a digest of the data that `document` was read from."""

    id: int
    document: Document
    source: str
    reading: CachedPrediction | None = None
    suggestion_id: str | None = None
    stored: bool = False
