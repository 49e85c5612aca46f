"""The phrases of a project's own documents that are like a label's terms, and that nobody has ruled on yet."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from cachetools import TTLCache, cached

from backend.domain.projects import Project
from backend.loop.memory.lessons import as_written
from backend.loop.memory.naming import new_term
from backend.loop.memory.rulings import one_label
from backend.loop.mending.rules import Guidelines, folded
from backend.loop.text_sample import sample_texts
from backend.reports.excerpts import Excerpt, excerpt
from backend.store import Store, rejected_phrases, taught_terms
from backend.store.mending import guidelines
from corpora.errors import UserError

if TYPE_CHECKING:
    from model.phrases.ranking import PhraseRanker

MOST_SEEDS = 200  # As in the ranker, whose libraries are slow to import.


@dataclass(frozen=True, slots=True)
class SimilarPhrase:
    term: str
    score: float
    documents: int
    example: Excerpt


@dataclass(frozen=True, slots=True)
class SimilarPhrases:
    """They were found in the documents that were `read`, from this many `seeds`.

    `new_seeds` are those that were typed, and are no terms of the label yet.
    """

    label: str
    phrases: tuple[SimilarPhrase, ...]
    seeds: int
    new_seeds: tuple[str, ...]
    rejected: tuple[str, ...]
    read: int


def similar_phrases(
    store: Store, project: Project, label: str | None, typed: Sequence[str], limit: int | None
) -> SimilarPhrases:
    """With no seeds `typed`, the label's pinned terms and those that curators marked most are the seeds."""
    label = one_label(project, label)
    if len(typed) > MOST_SEEDS:
        raise UserError(f"Give at most {MOST_SEEDS} seeds.")
    given = {term.key.casefold(): term.text for term in (new_term(seed, label) for seed in typed)}
    with store.read() as session:
        terms = taught_terms.changed_since(session, project.id, 0)
        rejected = rejected_phrases.under(session, project.id, label)
        patterns = Guidelines(guidelines.patterns(session, project.id))
    terms.sort(key=lambda term: (term.ruling != "pinned", -term.evidence.support, term.key))
    wanted = [term for term in terms if term.is_wanted]
    opposed = [t for t in terms if t.label == label and not t.is_wanted and (t.ruling or t.evidence.against)]
    if not (seeds := list(given.values()) or [term.text for term in wanted if term.label == label]):
        raise UserError(f"Nothing is marked or pinned as {label} yet. Give a few such terms as seeds.")
    # Another label's term is left out too, since a pin would take it from that label.
    settled = {term.key.casefold() for term in (*wanted, *opposed)} | set(map(folded, rejected))
    liked = set(map(folded, seeds))
    unlike = [words for words in (*rejected, *(t.text for t in opposed)) if folded(words) not in liked]
    texts = tuple(sample_texts(store, project))

    def unsettled() -> Iterator[SimilarPhrase]:
        seen = settled | given.keys()
        for found in _ranker(texts).rank(seeds, unlike):
            words = as_written(texts[found.text][found.start : found.end])
            is_matched = any(s.end - s.start == len(words) for s, _ in patterns.matches(words))
            if (key := folded(words)) and key not in seen and not is_matched:
                seen.add(key)
                example = excerpt(texts[found.text], found.start, found.end)
                yield SimilarPhrase(words, found.score, found.documents, example)

    new = tuple(words for key, words in given.items() if key not in settled)
    phrases = tuple(islice(unsettled(), limit)) if texts else ()
    return SimilarPhrases(label, phrases, min(len(seeds), MOST_SEEDS), new, tuple(rejected), len(texts))


@cached(TTLCache(1, 3600), lock=threading.Lock())
def _ranker(texts: tuple[str, ...]) -> "PhraseRanker":
    from model.phrases.ranking import PhraseRanker

    return PhraseRanker(texts)
