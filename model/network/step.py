"""The pipeline's first step: the branches of a model find the spans."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from corpora.document import Document, Span
from corpora.text.overlap_scheme import GAP, close_gaps
from model.inputs.tokenized import TokenizedText
from model.network.branch import BLOCK_TOKENS, Branch, BranchOutput
from model.network.decoding import Scored
from model.pipeline import Prediction
from model.recipes.recipe import Recipe

_CHUNK_CHARACTERS = 4 * BLOCK_TOKENS
_CHUNK_DOCUMENTS = 512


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
        for chunk in _chunks(so_far.document for so_far in predictions):
            texts = [self.branches[0].features.read(document, self.language) for document in chunk]
            yield from self.tag(chunk, texts)

    def tag(self, documents: Sequence[Document], texts: Sequence[TokenizedText]) -> Iterator[Prediction]:
        branches = [branch for branch in self.branches if not self.labels.isdisjoint(branch.labels)]
        by_branch = [branch.find(texts, labels=self.labels, tuned=self.tuned) for branch in branches]
        for document, text, *outputs in zip(documents, texts, *by_branch, strict=True):
            scored = [
                span
                for branch, output in zip(branches, outputs, strict=True)
                for span in branch.spans(text, output, self.labels | {GAP})
            ]
            spans = _in_characters(self._resolve(scored), text)
            if self.recipe.scheme == "bioes-v":
                spans = close_gaps(spans, document.text)
            spans = sorted(
                (span for span in spans if span.label in self.labels),
                key=lambda span: (span.start, -span.end, span.label),
            )
            yield Prediction(_with_spans(document, spans), *_doubt(outputs, len(text.tokens)))

    def _resolve(self, scored: Iterable[Scored]) -> Iterator[Scored]:
        """Keep the more probable of any two spans that exclude each other."""
        # One chain of BIOES-V tags is consistent in itself, and may nest a label in the same label.
        nests = self.recipe.scheme == "bioes-v"
        taken: dict[str, set[int]] = {}
        for span, score in sorted(scored, key=lambda item: -item[1]):
            tokens = range(span.start, span.end)
            rivals = (label for label in taken if self.excludes(label, span.label))
            if all(taken[label].isdisjoint(tokens) or (nests and label == span.label) for label in rivals):
                taken.setdefault(span.label, set()).update(tokens)
                yield span, score


def _chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    chunk: list[Document] = []
    size = 0
    for document in documents:
        chunk.append(document)
        size += len(document.text)
        if size >= _CHUNK_CHARACTERS or len(chunk) >= _CHUNK_DOCUMENTS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _in_characters(scored: Iterable[Scored], text: TokenizedText) -> list[Span]:
    starts, ends = text.tokens.starts, text.tokens.ends
    return [
        Span(starts[start], ends[end - 1], label, score=round(score, 4))
        for (start, end, label), score in scored
    ]


def _with_spans(document: Document, spans: Iterable[Span]) -> Document:
    """Relations between the spans that are replaced go with them, as does the claim to be fully annotated."""
    old = {span.id for span in document.spans}
    relations = tuple(relation for relation in document.relations if old.isdisjoint(relation.arguments))
    return replace(document, spans=tuple(spans), relations=relations, labels=None)


def _doubt(outputs: Sequence[BranchOutput], tokens: int) -> tuple[float, float]:
    """The heads that were not asked for add nothing."""
    log_confidence = sum(output.log_confidence.sum() for output in outputs) / max(1, tokens)
    entropy = sum(output.entropy.sum() for output in outputs) / max(1, tokens)
    return max(0.0, -float(np.expm1(log_confidence))), max(0.0, float(entropy))
