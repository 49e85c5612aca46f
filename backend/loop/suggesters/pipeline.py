"""The one list of steps that makes a suggestion, whoever asks for it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import tee
from typing import TYPE_CHECKING, Self

from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.domain.schema import Schema
from backend.domain.tasks import CachedPrediction
from backend.loop.articles.definitions import with_definitions
from backend.loop.memory.term_memory import TermMemory
from backend.loop.suggesters.choices import ChoiceStep
from backend.loop.suggesters.concepts import LinkStep
from backend.loop.suggesters.dictionaries import DictionaryStep, learned_heads
from backend.loop.suggesters.guidelines import GuidelineStep
from backend.loop.suggesters.label_map import LabelMapStep
from backend.loop.suggesters.relations import RelationStep, relation_model
from backend.loop.suggesters.remembered_terms import TermStep
from backend.loop.suggesters.settings import ServingSettings
from backend.loop.suggesters.threshold import ThresholdStep
from backend.loop.vocabularies import LabelConcepts, ProjectVocabularies, project_vocabularies
from backend.store import Store
from corpora import Document, Span
from model.choices import ChoiceModel
from model.linking import blank_linker, without_concepts
from model.pipeline import Prediction, Step
from model.rules.negation import NegationStep

if TYPE_CHECKING:
    from model import Tagger
    from model.relations.ranking import RankedPair

_CACHED = 3


@dataclass(frozen=True)
class Pipeline:
    """A model version, or none, with all that a project adds to it."""

    settings: ServingSettings
    tagger: "Tagger | None"
    schema: Schema
    memory: TermMemory = field(default_factory=TermMemory)
    vocabularies: ProjectVocabularies | None = None
    # The heads that the network knows so well that no dictionary adds to them.
    learned: frozenset[str] = frozenset()

    @classmethod
    def of(cls, schema: Schema, version: str, tagger: "Tagger | None") -> Self:
        """The model under this schema, with no term memory and no vocabularies but its own."""
        known = tagger.card.labels if tagger else ()
        return cls(ServingSettings.from_schema(schema, version, known), tagger, schema)

    @cached_property
    def steps(self) -> list[Step]:
        """What the first `_CACHED` steps give is stored with a task, and only the others run again."""
        settings, heads = self.settings, self.settings.heads
        first = [heads[label] for label in settings.priority]
        unlearned = [label for label, head in heads.items() if head not in self.learned]
        return [
            self.tagger.network(settings.asked, priority=first) if self.tagger and settings.asked else iter,
            LabelMapStep(heads),
            DictionaryStep(self._lists, unlearned, settings.priority),
            ThresholdStep(settings.threshold, heads),
            self.terms,
            NegationStep(settings.language, heads),
            ThresholdStep(settings.threshold, settings.dependent),
            self.linking,
            self.guiding,
            self.choosing,
            self.relating,
        ]

    @cached_property
    def terms(self) -> TermStep:
        return TermStep(self.memory, self.settings.heads, self.settings.remembered)

    @cached_property
    def linking(self) -> LinkStep:
        own, linker = self.settings, (self.tagger and self.tagger.linker) or blank_linker()
        return LinkStep(linker, own.heads, self._lists, own.species, self.memory, own.remembered)

    @cached_property
    def guiding(self) -> GuidelineStep:
        return GuidelineStep(self.memory, self.linking, self.settings.heads)

    @cached_property
    def choosing(self) -> ChoiceStep:
        model = self.tagger.choices if self.tagger else ChoiceModel()
        schema, settings = self.schema, self.settings
        return ChoiceStep(
            model, schema.suggested_choices, settings.heads, settings.language, schema.screening
        )

    @cached_property
    def relating(self) -> RelationStep:
        types = self.settings.relation_types
        return RelationStep(
            relation_model(self.tagger, types.values()),
            types,
            self.settings.heads,
            self.settings.relation_rules,
        )

    @property
    def _lists(self) -> dict[str, LabelConcepts]:
        return (
            {label: self.vocabularies.of(label) for label in self.settings.heads} if self.vocabularies else {}
        )

    @cached_property
    def cache_key(self) -> str:
        """A digest of all that the cached steps depend on besides the text."""
        settings, vocabularies = self.settings, self.vocabularies and self.vocabularies.key
        parts = [settings.version, list(settings.heads.items()), settings.priority, vocabularies]
        return digest([*parts, str(self.schema.screening)] if self.schema.only_screens else parts)

    def suggest(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Each document with its suggested spans and relations, in place of any that it had."""
        given, started = tee(documents)
        return self.finish_each(given, self.start(started))

    def link(self, document: Document) -> Document:
        """The document's own spans, with the concepts and candidates that they would be suggested with."""
        bare = replace(document, spans=tuple(map(without_concepts, document.spans)))
        return self.guiding.relinked(next(with_definitions([self.linking], [Prediction(bare)])).document)

    def answer(self, spans: Sequence[Span], document: Document) -> tuple[Span, ...]:
        """New mentions of the document, each with the answers that it would be suggested with."""
        return self.choosing.on_mentions(replace(document, spans=(*spans, *document.spans))).spans[
            : len(spans)
        ]

    def relate(self, document: Document) -> Document:
        """The document's own spans and concepts, with the relations that would be suggested among them."""
        return self.relating.apply(replace(document, relations=(), relation_types=None))

    def rank_pairs(self, document: Document, plausible: float) -> list["RankedPair"]:
        """The pairs of the document's own concepts that are related with more than this probability."""
        return self.relating.rank(document, plausible)

    def start(self, documents: Iterable[Document]) -> Iterator[CachedPrediction]:
        """Run the steps whose result is cached."""
        for found in with_definitions(self.steps[:_CACHED], map(_marked, documents)):
            cached = CachedPrediction(self.cache_key, found.document.spans, found.uncertainty, found.entropy)
            if self.schema.only_screens:
                cached = replace(cached, relevance=self.choosing.relevance(found.document.text))
            yield cached

    def finish(self, document: Document, cached: CachedPrediction) -> Document:
        return next(self.finish_each([document], [cached]))

    def finish_each(
        self, documents: Iterable[Document], cached: Iterable[CachedPrediction]
    ) -> Iterator[Document]:
        """Run the other steps on what `start` gave. The last reads a section without its borrowed definitions."""
        *others, last = self.steps[_CACHED:]
        started = map(_marked, documents, (one.spans for one in cached))
        return (found.document for found in last(with_definitions(others, started)))

    def is_current(self, cached: CachedPrediction | None) -> bool:
        return cached is not None and cached.key == self.cache_key


def pipeline_for(store: Store, project: Project, version: str, tagger: "Tagger | None") -> Pipeline:
    """The model as this project would be served it, but for its term memory."""
    with store.read() as session:
        learned = learned_heads(session, version, tagger.card) if tagger else frozenset()
    alone = Pipeline.of(project.schema, version, tagger)
    return replace(alone, vocabularies=project_vocabularies(store, project), learned=learned)


def _marked(document: Document, spans: tuple[Span, ...] = ()) -> Prediction:
    return Prediction(replace(document, spans=spans, relations=(), labels=None, relation_types=None))
