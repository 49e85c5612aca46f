"""The pipeline's first step: the branches of a model find the spans."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from operator import itemgetter

import numpy as np

from corpora.document import Document, Span
from corpora.text.overlap_scheme import GAP, close_gaps
from model.inputs.joined import JoinedTexts
from model.inputs.tokenized import TokenizedText
from model.network.branch import Branch
from model.network.crf import Floats
from model.pipeline import Prediction, chunks
from model.recipes.recipe import Recipe
from model.rules.evidence import DocumentEvidence

ScoredExtent = tuple[float, int, int, str]  # A score, then the start and end in tokens, and the label.


@dataclass(frozen=True, kw_only=True)
class NetworkStep:
    """Replaces a document's spans by those of `labels`. `excludes` tells whether two labels cannot overlap."""

    branches: Sequence[Branch]
    recipe: Recipe
    language: str
    labels: frozenset[str]
    excludes: Callable[[str, str], bool]
    tuned: bool
    cacheable = True

    def __call__(self, predictions: Iterable[Prediction], /) -> Iterator[Prediction]:
        for chunk in chunks(so_far.document for so_far in predictions):
            texts = [self.branches[0].features.read(document, self.language) for document in chunk]
            yield from self.tag(chunk, texts)

    def tag(self, documents: Sequence[Document], texts: Sequence[TokenizedText]) -> Iterator[Prediction]:
        joined = JoinedTexts(texts)
        scored: list[list[ScoredExtent]] = [[] for _ in texts]
        evidence, doubts = DocumentEvidence(joined), np.zeros((2, joined.size))
        for branch in [branch for branch in self.branches if not self.labels.isdisjoint(branch.labels)]:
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
            spans = _in_characters(self._resolve(own), text)
            if self.recipe.scheme == "bioes-v":
                spans = [span for span in close_gaps(spans, document.text) if span.label in self.labels]
            spans.sort(key=lambda span: (span.start, -span.end, span.label))
            yield Prediction(_with_spans(document, spans), *_doubt(doubts[:, at : at + len(text.tokens)]))

    def _resolve(self, scored: Iterable[ScoredExtent]) -> Iterator[ScoredExtent]:
        """Keep the more probable of any two spans that exclude each other."""
        # One chain of BIOES-V tags is consistent in itself, and may nest a label in the same label.
        nests = self.recipe.scheme == "bioes-v"
        taken: dict[int, tuple[str, ...]] = {}  # The labels that each token has so far.
        for span in sorted(scored, key=itemgetter(0), reverse=True):
            tokens, label = range(span[1], span[2]), span[3]
            if taken.keys().isdisjoint(tokens):
                taken.update(dict.fromkeys(tokens, (label,)))
                yield span
                continue
            others = {other for token in tokens for other in taken.get(token, ())} - (
                {label} if nests else set()
            )
            if not any(self.excludes(other, label) for other in others):
                taken.update({token: (*taken.get(token, ()), label) for token in tokens})
                yield span


def _in_characters(scored: Iterable[ScoredExtent], text: TokenizedText) -> list[Span]:
    starts, ends = text.tokens.starts, text.tokens.ends
    return [
        Span(starts[start], ends[end - 1], label, score=round(score, 4))
        for score, start, end, label in scored
    ]


def _with_spans(document: Document, spans: Iterable[Span]) -> Document:
    """Relations between the spans that are replaced go with them, as does the claim to be fully annotated."""
    old = {span.id for span in document.spans}
    relations = tuple(relation for relation in document.relations if old.isdisjoint(relation.arguments))
    return replace(document, spans=tuple(spans), relations=relations, labels=None)


def _doubt(by_token: Floats) -> tuple[float, float]:
    """From the log confidence and the entropy, to which the heads that were not asked for add nothing."""
    log_confidence, entropy = (by_token.sum(axis=1) / max(1, by_token.shape[1])).tolist()
    return max(0.0, -math.expm1(log_confidence)), max(0.0, entropy)
