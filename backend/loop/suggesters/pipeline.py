"""The one list of steps that makes a suggestion, whoever asks for it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import dropwhile, takewhile
from operator import attrgetter
from typing import TYPE_CHECKING, Self

from backend.domain.digests import digest
from backend.domain.project_settings import ProjectSettings
from backend.domain.projects import Label, Project
from backend.domain.tasks import CachedPrediction
from backend.loop.articles.definitions import BorrowDefinitionsStep, ReturnDefinitionsStep
from backend.loop.memory.term_memory import TermMemory
from backend.loop.suggesters.concepts import TaughtConceptStep
from backend.loop.suggesters.dictionaries import DictionaryStep, learned_heads
from backend.loop.suggesters.label_map import LabelMapStep
from backend.loop.suggesters.relations import ProjectRelationStep, relation_model
from backend.loop.suggesters.relinking import ForeignIdStep, SecondLinkStep, WithdrawnLinkStep
from backend.loop.suggesters.settings import ServingSettings
from backend.loop.suggesters.terms import TermStep
from backend.loop.suggesters.threshold import ThresholdStep
from backend.loop.vocabularies import ProjectVocabularies, project_vocabularies
from backend.store import Store
from corpora import Document
from model.linking import Linker
from model.pipeline import Prediction, Step, run
from model.steps import LinkStep, steps_after_network, without_concepts

if TYPE_CHECKING:
    from model import Tagger
    from model.relations.relation_model import RankedPair

_is_cacheable = attrgetter("cacheable")


@dataclass(frozen=True)
class Pipeline:
    """A model version, or none, with all that a project adds to it."""

    settings: ServingSettings
    tagger: "Tagger | None"
    memory: TermMemory = field(default_factory=TermMemory)
    vocabularies: ProjectVocabularies | None = None
    # The heads that the network knows so well that no dictionary adds to them.
    learned: frozenset[str] = frozenset()
    # The project's labels with all their names, by which a file's own spans are matched to them.
    labels: tuple[Label, ...] = ()

    @classmethod
    def of(
        cls,
        labels: Iterable[Label],
        settings: ProjectSettings,
        version: str,
        tagger: "Tagger | None",
        relation_types: Iterable[Label] = (),
    ) -> Self:
        """The model under these labels and settings, with no term memory and no vocabularies but its own."""
        labels, known = tuple(labels), tagger.card.labels if tagger else ()
        return cls(
            ServingSettings.of(labels, settings, version, known, relation_types), tagger, labels=labels
        )

    @cached_property
    def steps(self) -> list[Step]:
        """What the leading cacheable steps give is stored with a task, and only the others run again."""
        settings, tagger, memory = self.settings, self.tagger, self.memory
        lists = {label: self.vocabularies.of(label) for label in settings.heads} if self.vocabularies else {}
        indexes = {label: [listed.index for listed in own.vocabularies] for label, own in lists.items()}
        linker = tagger.linker if tagger and tagger.linker else Linker()
        link = LinkStep(linker, settings.heads, indexes, species=settings.species)
        types = settings.relation_types
        own_ids = ForeignIdStep(replace(link, linker=Linker()), lists)
        return [
            BorrowDefinitionsStep(cacheable=True),
            *([tagger.network(settings.asked)] if tagger and settings.asked else []),
            LabelMapStep(settings.heads),
            DictionaryStep(
                {label: lists[label] for label in lists if settings.heads[label] not in self.learned}
            ),
            replace(link, cacheable=True),
            replace(own_ids, cacheable=True),
            ReturnDefinitionsStep(cacheable=True),
            BorrowDefinitionsStep(),
            ThresholdStep(settings.threshold, settings.heads),
            TermStep(memory, settings.heads, settings.remembered),
            *steps_after_network(
                settings.heads,
                language=settings.language,
                linker=linker,
                vocabularies=indexes,
                species=settings.species,
            ),
            ThresholdStep(settings.threshold, settings.dependent),
            WithdrawnLinkStep(replace(link, linker=linker.without_corrections()), memory),
            own_ids,
            TaughtConceptStep(memory, settings.remembered, link, lists),
            ReturnDefinitionsStep(),
            ProjectRelationStep(relation_model(tagger, types.values()), types, settings.heads),
        ]

    @cached_property
    def cache_key(self) -> str:
        """A digest of all that the cacheable steps depend on besides the text."""
        settings, vocabularies = self.settings, self.vocabularies and self.vocabularies.key
        return digest([settings.version, list(settings.heads.items()), settings.species, vocabularies])

    def suggest(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Each document with its suggested spans and relations, in place of any that it had."""
        return (found.document for found in run(self.steps, map(_unmarked, documents)))

    def link(self, document: Document) -> Document:
        """The document's own spans, with the concepts and candidates that they would be suggested with."""
        spans = tuple(map(without_concepts, document.spans))
        linking = LinkStep, SecondLinkStep, TaughtConceptStep, BorrowDefinitionsStep, ReturnDefinitionsStep
        steps = [step for step in self.steps if isinstance(step, linking)]
        return next(run(steps, [Prediction(replace(document, spans=spans))])).document

    def relate(self, document: Document) -> Document:
        """The document's own spans and concepts, with the relations that would be suggested among them."""
        steps = [step for step in self.steps if isinstance(step, ProjectRelationStep)]
        bare = replace(document, relations=(), relation_types=None)
        return next(run(steps, [Prediction(bare)])).document

    def rank_pairs(self, document: Document, plausible: float) -> list["RankedPair"]:
        """The pairs of the document's own concepts that are related with more than this probability."""
        [step] = (step for step in self.steps if isinstance(step, ProjectRelationStep))
        return step.rank(document, plausible)

    def start(self, documents: Iterable[Document]) -> Iterator[CachedPrediction]:
        """Run the cacheable steps, which are the slow ones."""
        for found in run(takewhile(_is_cacheable, self.steps), map(_unmarked, documents)):
            yield CachedPrediction(self.cache_key, found.document.spans, found.uncertainty, found.entropy)

    def finish(self, document: Document, cached: CachedPrediction) -> Document:
        """Run the other steps on what `start` gave for this document."""
        so_far = Prediction(replace(document, spans=cached.spans), cached.uncertainty, cached.entropy)
        return next(run(dropwhile(_is_cacheable, self.steps), [so_far])).document

    def is_current(self, cached: CachedPrediction | None) -> bool:
        return cached is not None and cached.key == self.cache_key


def pipeline_for(store: Store, project: Project, version: str, tagger: "Tagger | None") -> Pipeline:
    """The model as this project would be served it, but for its term memory."""
    with store.read() as session:
        learned = learned_heads(session, version, tagger.card) if tagger else frozenset()
    alone = Pipeline.of(project.labels, project.settings, version, tagger, project.suggested_relations)
    return replace(alone, vocabularies=project_vocabularies(store, project), learned=learned)


def _unmarked(document: Document) -> Prediction:
    return Prediction(replace(document, spans=(), relations=(), labels=None, relation_types=None))
