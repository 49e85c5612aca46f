"""What a model is made of: components that each fit, predict, save and load themselves."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from corpora.document import Document
from corpora.progress import Progress, silent
from corpora.vocabularies.dictionary import Dictionary
from model.card import Card
from model.pipeline import Prediction

if TYPE_CHECKING:
    from model.recipes.recipe import Recipe
    from model.spans.finder import SpanFinder
    from model.vectors import Vectors
    from model.vocabularies import Vocabulary


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    """What `train` was given. `spans` is the span finder of this run, for the components that follow it."""

    recipe: "Recipe"
    sources: Mapping[str, Sequence[Document]]
    corrections: Sequence[Document]
    exclude: Collection[str] = ()  # The `text_hash` of each text that must not be used.
    dictionaries: Sequence[Dictionary] = ()
    vocabularies: "Mapping[str, Sequence[Vocabulary]] | None" = (
        None  # By label. Else the dictionaries are indexed.
    )
    vectors: "Sequence[Vectors]" = ()
    relations: bool = True  # Whether a recipe that links also learns the documents' relations.
    language: str = "en"
    seed: int = 0
    device: str | None = None
    progress: Progress = silent
    checkpoint: str | Path | None = (
        None  # A folder from which a stopped run goes on, at its last whole epoch.
    )
    spans: "SpanFinder | None" = None


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `Tagger.predict`, and the model's card. Without `labels`, all are wanted."""

    card: Card
    labels: Collection[str] | None = None
    relations: Collection[str] = ()
    choices: Collection[str] = ()
    keep: Literal["spans", "concepts"] | None = None
    species: str = ""
    tuned: bool = True


class Component(ABC):
    """It never changes, and threads may share it. The card names it by its `kind`."""

    kind: ClassVar[str]

    @classmethod
    @abstractmethod
    def fit(cls, parent: Self | None, data: TrainingData) -> Self | None:
        """One that knows what its parent did and what the data teaches, or None if that is nothing."""

    @abstractmethod
    def predict(self, predictions: Iterable[Prediction], request: Request) -> Iterator[Prediction]:
        """Add to each document, lazily and in order. A request that it cannot meet is refused at once."""

    @abstractmethod
    def save(self, folder: Path, *, shared: Path | None = None) -> None:
        """Write all its weights, under names that no other kind has. Only vocabularies may go into `shared`."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, *, shared: Path | None = None, device: str | None = None) -> Self:
        """Read what `save` wrote, in this release or an earlier one."""

    @property
    def digest(self) -> str:
        """Of the weights that it learned, for the model's id."""
        return ""

    def describe(self) -> Mapping[str, Any]:
        """The fields of the card that it fills in."""
        return {}
