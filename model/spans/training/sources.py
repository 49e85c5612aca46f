"""The documents of a training run: which may be used, what each annotates, and which are held out."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from corpora.document import Document, text_hash
from corpora.errors import UserError
from corpora.text.overlap_scheme import GAP, open_gaps
from corpora.text.schemes import TokenSpan
from model.inputs.spellings import Spellings
from model.inputs.tokenized import TokenizedText, read
from model.recipes.recipe import Recipe

CORRECTIONS = "(corrections)"
_FEWEST_HELD_OUT = 5
# An update can hold out only the newest corrections, which are the hardest. A few of those fit worse scores than none.
_FEWEST_IN_AN_UPDATE = 20
_MOST_HELD_OUT = 100  # From one source. Calibration needs no more.


@dataclass(frozen=True, slots=True)
class SourcedDocument:
    """A usable document. Its `labels` are resolved, and it has no spans of other labels."""

    document: Document
    labels: frozenset[str]
    source: str
    hash: str

    def annotates(self, head: Iterable[str]) -> bool:
        return all(label in self.labels or label == GAP for label in head)


@dataclass(frozen=True, slots=True)
class Example:
    """A document in tokens."""

    sourced: SourcedDocument
    tokenized: TokenizedText
    spans: Sequence[TokenSpan]

    @classmethod
    def of(
        cls, sourced: SourcedDocument, recipe: Recipe, language: str, spellings: Spellings | None = None
    ) -> "Example":
        tokenized = read(sourced.document, recipe, language, spellings)
        spans = sourced.document.spans
        return cls(
            sourced, tokenized, tokenized.locate(open_gaps(spans) if recipe.scheme == "bioes-v" else spans)
        )

    @property
    def is_correction(self) -> bool:
        return self.sourced.source == CORRECTIONS


def collect(sources: Mapping[str, Iterable[Document]], exclude: Collection[str]) -> list[SourcedDocument]:
    """Leave out blank, excluded and test texts, and repeats of a text for labels that it already has."""
    hashed = {
        name: [(document, text_hash(document.text)) for document in found] for name, found in sources.items()
    }
    barred = {key for pairs in hashed.values() for document, key in pairs if document.split == "test"}
    barred.update(exclude, [text_hash("")])
    covered: dict[str, frozenset[str]] = {}
    documents = []
    for name in sorted(hashed, key=lambda name: (name != CORRECTIONS, name)):
        shown = {span.label for document, _ in hashed[name] for span in document.spans}
        for document, key in hashed[name]:
            labels = frozenset(shown if document.labels is None else document.labels)
            labels -= covered.get(key, frozenset())
            if labels and key not in barred:
                covered[key] = labels.union(covered.get(key, ()))
                spans = tuple(span for span in document.spans if span.label in labels)
                _check_offsets(document, name)
                documents.append(
                    SourcedDocument(
                        replace(document, spans=spans, labels=tuple(sorted(labels))), labels, name, key
                    )
                )
    return documents


def _check_offsets(document: Document, source: str) -> None:
    for span in document.spans:
        if not 0 <= span.start <= span.end <= len(document.text):
            raise UserError(
                f"Document {document.id or 'without an id'} of {source} has {len(document.text)} characters, "
                f"but a span from {span.start} to {span.end}."
            )


def marked_labels(documents: Iterable[SourcedDocument]) -> set[str]:
    """The labels of which there is an example to learn from."""
    return {span.label for sourced in documents for span in sourced.document.spans}


def hold_out(
    documents: Sequence[SourcedDocument], recipe: Recipe, *, seen: Collection[str] = ()
) -> frozenset[str]:
    """The hashes of the texts that select or calibrate the model. None is among those `seen` by a parent.

    Selection takes a source's whole dev split. Otherwise a share of each source is drawn, from dev first.
    """
    held: set[str] = set()
    for members in _by_source(documents).values() if recipe.held_out else ():
        unseen = [sourced for sourced in members if sourced.hash not in seen]
        dev = [sourced for sourced in unseen if sourced.document.split == "dev"]
        count = int(recipe.held_out * len(members))
        fewest = _FEWEST_IN_AN_UPDATE if seen and members[0].source == CORRECTIONS else _FEWEST_HELD_OUT
        if recipe.dev == "select" and 0 < len(dev) < len(members):
            held.update(sourced.hash for sourced in dev)
        elif min(count, len(unseen)) >= fewest:
            # Hashed again, since a promotion gate may already have split the documents by their hash.
            unseen.sort(
                key=lambda sourced: (
                    sourced.document.split != "dev",
                    hashlib.sha256(sourced.hash.encode()).digest(),
                )
            )
            limit = count if recipe.dev == "select" else min(count, _MOST_HELD_OUT)
            held.update(sourced.hash for sourced in unseen[:limit])
    kept = [sourced for sourced in documents if sourced.hash not in held]
    return frozenset(held if marked_labels(kept) == marked_labels(documents) else ())


def exclusive_pairs(
    documents: Sequence[SourcedDocument], inherited: Iterable[tuple[str, str]] = ()
) -> set[tuple[str, str]]:
    """Pairs of labels that some source marks and never overlaps, unless the corrections do overlap them."""
    pairs = set(inherited)
    vetoed: set[tuple[str, str]] = set()
    for source, members in _by_source(documents).items():
        marked = marked_labels(members)
        together = {
            pair
            for labels in {sourced.labels for sourced in members}
            for pair in combinations(sorted(labels & marked), 2)
        }
        overlapping = {pair for sourced in members for pair in _overlaps(sourced.document)}
        pairs |= together - overlapping
        if source == CORRECTIONS:
            vetoed = overlapping
    return pairs - vetoed


def describe(documents: Sequence[SourcedDocument]) -> dict[str, Any]:
    """For the card: how much each source gave."""
    described = {}
    for source, members in _by_source(documents).items():
        labels = sorted(span.label for sourced in members for span in sourced.document.spans)
        described[source] = {"documents": len(members), "spans": dict(Counter(labels))}
    return described


def _overlaps(document: Document) -> Iterable[tuple[str, str]]:
    reach: dict[str, int] = {}
    for span in sorted(document.spans, key=lambda span: span.start):
        yield from (
            (min(label, span.label), max(label, span.label)) for label in reach if reach[label] > span.start
        )
        reach[span.label] = max(span.end, reach.get(span.label, 0))


def _by_source(documents: Iterable[SourcedDocument]) -> dict[str, list[SourcedDocument]]:
    sources: dict[str, list[SourcedDocument]] = {}
    for sourced in documents:
        sources.setdefault(sourced.source, []).append(sourced)
    return sources
