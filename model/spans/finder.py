"""The component that finds spans, and its step of the pipeline."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

import numpy as np

from corpora.document import Document, Span
from corpora.text.overlap_scheme import GAP, close_gaps
from model.card import Card
from model.component import Component, Request, TrainingData
from model.inputs.joined import JoinedTexts
from model.inputs.tokenized import TokenizedText
from model.network.crf import Floats
from model.network.runtime import choose_device
from model.pipeline import Prediction, chunks
from model.recipes.recipe import Recipe
from model.rules.codes import mend_codes
from model.rules.negation import DISABILITY, NEGATION, SCOPE, NegationStep
from model.rules.senses import by_senses
from model.spans import storage
from model.spans.branch import Branch
from model.spans.evidence import DocumentEvidence

ScoredExtent = tuple[float, int, int, str]  # A score, then the start and end in tokens, and the label.


@dataclass(frozen=True, eq=False)
class SpanFinder(Component):
    """Every model has one, whose `card` the other components add to.

    `withheld` has the hashes of the texts that selected its epoch in this run, which nothing may learn from.
    """

    kind = "spans"

    recipe: Recipe
    card: Card
    branches: tuple[Branch, ...]
    withheld: frozenset[str] = frozenset()

    @classmethod
    def fit(cls, parent: "SpanFinder | None", data: TrainingData) -> "SpanFinder":
        from model.spans.training.fitting import fit  # It imports torch.

        return fit(parent, data)

    def predict(self, predictions: Iterable[Prediction], request: Request) -> Iterator[Prediction]:
        if request.keep:
            return iter(predictions)
        return self.by_rules(self.network(request.labels, tuned=request.tuned)(predictions), request.labels)

    def network(
        self, labels: Collection[str] | None = None, *, tuned: bool = True, priority: Sequence[str] = ()
    ) -> "NetworkStep":
        """It also finds disabilities if the rules need them for these labels."""
        wanted = self.card.chosen_labels(labels)
        return NetworkStep(self, wanted | {DISABILITY} if wanted & self._ruled else wanted, tuned, priority)

    def by_rules(
        self, predictions: Iterator[Prediction], labels: Collection[str] | None = None
    ) -> Iterator[Prediction]:
        """Add those of these labels that no head has learned, and drop what was found only for their sake."""
        wanted = self.card.chosen_labels(labels)
        if not wanted & self._ruled:
            return predictions
        step = NegationStep(self.card.language, {own: own for own in (DISABILITY, *wanted & self._ruled)})
        return (
            replace(p, document=_with_spans(p.document, [s for s in p.document.spans if s.label in wanted]))
            for p in step(predictions)
        )

    @property
    def _ruled(self) -> frozenset[str]:
        return frozenset((NEGATION, SCOPE)).difference(*(branch.labels for branch in self.branches))

    def save(self, folder: Path, *, shared: Path | None = None) -> None:
        storage.write(folder, self.recipe, self.branches)

    @classmethod
    def load(cls, folder: Path, *, shared: Path | None = None, device: str | None = None) -> "SpanFinder":
        recipe, branches = storage.read(folder, choose_device(device))
        return cls(recipe, Card.read(folder), branches)


@dataclass(frozen=True)
class NetworkStep:
    """Replaces a document's spans by those of `labels`."""

    finder: SpanFinder
    labels: frozenset[str]
    tuned: bool
    priority: Sequence[str] = ()

    def __call__(self, predictions: Iterable[Prediction], /) -> Iterator[Prediction]:
        features, language = self.finder.branches[0].features, self.finder.card.language
        for chunk in chunks(so_far.document for so_far in predictions):
            yield from self.tag(chunk, [features.read(document, language) for document in chunk])

    def tag(self, documents: Sequence[Document], texts: Sequence[TokenizedText]) -> Iterator[Prediction]:
        joined = JoinedTexts(texts)
        scored: list[list[ScoredExtent]] = [[] for _ in texts]
        evidence, doubts = DocumentEvidence(joined), np.zeros((2, joined.size))
        for branch in (each for each in self.finder.branches if not self.labels.isdisjoint(each.labels)):
            output = branch.find(joined, labels=self.labels, tuned=self.tuned)
            doubts += output.log_confidence, output.entropy
            for label in filter((self.labels | {GAP}).__contains__, output.spans):
                starts, ends, scores = branch.spans(evidence, output, label)
                owners = joined.owners(starts)
                shifts = joined.edges[owners]
                columns = (column.tolist() for column in (scores, starts - shifts, ends - shifts))
                for owner, span in zip(owners.tolist(), zip(*columns, repeat(label)), strict=True):
                    scored[owner].append(span)
        for document, (at, text), own in zip(documents, joined.placed(), scored, strict=True):
            firsts, lasts = text.tokens.starts, text.tokens.ends
            spans = [
                Span(firsts[a], lasts[b - 1], name, score=round(p, 4)) for p, a, b, name in self._resolve(own)
            ]
            if self.finder.recipe.scheme == "bioes-v":
                spans = [span for span in close_gaps(spans, document.text) if span.label in self.labels]
            if self.finder.recipe.linking:  # The papers' recipes have only their networks.
                spans = mend_codes(document.text, spans, self.labels)
            if self.finder.recipe.name == "starter":  # The senses' labels are those of its network.
                spans = by_senses(document.text, spans, self.labels)
            spans.sort(key=lambda span: (span.start, -span.end, span.label))
            yield Prediction(_with_spans(document, spans), *_doubt(doubts[:, at : at + len(text.tokens)]))

    def _resolve(self, scored: Iterable[ScoredExtent]) -> Iterator[ScoredExtent]:
        """Of two spans that exclude each other, keep the one whose label has priority, or else the more probable."""
        # One chain of BIOES-V tags is consistent in itself, and may nest a label in the same label.
        nests = self.finder.recipe.scheme == "bioes-v"
        taken: dict[int, tuple[str, ...]] = {}  # The labels that each token has so far.
        ranks = {label: len(self.priority) - place for place, label in enumerate(self.priority)}
        for span in sorted(scored, key=lambda span: (ranks.get(span[3], 0), span[0]), reverse=True):
            tokens, label = range(span[1], span[2]), span[3]
            if taken.keys().isdisjoint(tokens):
                taken.update(dict.fromkeys(tokens, (label,)))
                yield span
                continue
            others = {other for at in tokens for other in taken.get(at, ()) if not (nests and other == label)}
            if not any(self.finder.card.excludes(other, label) for other in others):
                taken.update({token: (*taken.get(token, ()), label) for token in tokens})
                yield span


def _with_spans(document: Document, spans: Iterable[Span]) -> Document:
    """Relations between the spans that are replaced go with them, as does the claim to be fully annotated."""
    relations = tuple(relation for relation in document.relations if not relation.drawn)
    return replace(document, spans=tuple(spans), relations=relations, labels=None)


def _doubt(by_token: Floats) -> tuple[float, float]:
    """From the log confidence and the entropy, to which the heads that were not asked for add nothing."""
    log_confidence, entropy = (by_token.sum(axis=1) / max(1, by_token.shape[1])).tolist()
    return max(0.0, -math.expm1(log_confidence)), max(0.0, entropy)
