"""What a step of a pipeline is, and running a list of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from corpora.document import Document

_CHUNK_CHARACTERS = 128_000
_CHUNK_DOCUMENTS = 512


@dataclass(frozen=True, slots=True)
class Prediction:
    """A document with its predicted spans, and two measures of doubt over the labels that were asked for.

    `uncertainty`, from 0 to 1, is one less the best tagging's probability per token (its geometric mean).
    `entropy` is the mean over tokens of the entropy of their tags, in nats. Both are 1 until a network has run.
    """

    document: Document
    uncertainty: float = 1.0
    entropy: float = 1.0


class Step(Protocol):
    """Takes each document as it stands so far, and may add to it, change it or remove from it."""

    def __call__(self, predictions: Iterable[Prediction], /) -> Iterator[Prediction]:
        """One out for each one in, lazily and in order. It is a stream so that a network can work in batches."""


class DocumentStep(ABC):
    """A step that looks at one document at a time, and at the spans that earlier steps left in it."""

    @abstractmethod
    def apply(self, document: Document) -> Document: ...

    def __call__(self, predictions: Iterable[Prediction], /) -> Iterator[Prediction]:
        return (replace(so_far, document=self.apply(so_far.document)) for so_far in predictions)


def chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Documents in batches for a network, whose sizes depend on the texts alone."""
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


def run(steps: Iterable[Step], predictions: Iterable[Prediction]) -> Iterator[Prediction]:
    for step in steps:
        predictions = step(predictions)
    return iter(predictions)
