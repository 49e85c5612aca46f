"""The facts that go with a published corpus."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Self

from backend.domain.clock import now
from backend.domain.project_settings import GoldRule
from backend.loop.corrections.gold import ResolvedTask
from backend.loop.corrections.opinions import place_of
from backend.loop.corrections.relation_edits import RELATION_KINDS
from backend.reports.corrections import Condition, with_corrections
from backend.reports.publishing.credit import CreditedSource, sources
from backend.reports.publishing.export import Export, derivations
from backend.reports.publishing.provenance import first_corrections, pseudonyms
from backend.reports.publishing.relation_counts import RelationCounts, relation_counts
from backend.reports.quality.agreement import Agreement, agreement
from backend.reports.snapshot import UNKNOWN, curator
from corpora import Document, Span
from corpora.concepts import concept_set
from corpora.document import text_hash
from corpora.files.writing import held
from corpora.formats.articles.meta import LICENCE, RETRACTED

_ORIGINS = ("accepted", "moved", "relabelled", "added")


@dataclass(frozen=True, slots=True)
class LabelCounts:
    """`documents` are those annotated for the label, whether or not they have a span of it."""

    documents: int
    spans: int
    distinct_mentions: int
    with_concepts: int
    distinct_concepts: int


@dataclass(frozen=True, slots=True)
class Part:
    tasks: int
    spans: int

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        return cls(len(documents), sum(len(document.spans) for document in documents))


@dataclass(frozen=True, slots=True)
class Datasheet:
    """An article that was cut into sections is one of the `documents`, and several `tasks`.

    `pre_annotated` counts the tasks on which a curator is known to have been shown a suggestion.
    `blind` is the part that every curator annotated with no suggestion, on purpose. Its spans are among the `added`.
    `licences` counts the documents by the licence that they state, and `retracted` has ids.
    `partial_articles` lack some of their sections, and `edited_articles` differ from their original text.
    """

    title: str
    language: str
    as_of: datetime | None
    first_annotated: datetime | None
    last_annotated: datetime | None
    documents: int
    tasks: int
    repeated_texts: int
    not_reviewed: int
    words: int
    spans: int
    splits: Mapping[str, int]
    labels: Mapping[str, LabelCounts]
    curators: int
    agreement: Agreement
    disputed: int
    adjudicated: int
    rule: GoldRule
    pre_annotated: int
    origins: Mapping[str, int]
    models: tuple[str, ...]
    sources: tuple[CreditedSource, ...]
    left_out: Mapping[str, int]
    concept_ids: int
    distinct_concepts: int
    derived_ids: Mapping[str, int]
    as_submitted: bool
    format: str
    spans_dropped: int
    concept_ids_dropped: int
    relations: RelationCounts
    blind: Part
    assisted: Part
    licences: Mapping[str, int]
    retracted: tuple[str, ...]
    partial_articles: tuple[str, ...]
    edited_articles: tuple[str, ...]

    @property
    def unit(self) -> str:
        """What curators worked on, in words."""
        return "documents" if self.tasks == self.documents else "tasks"

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"agreement": self.agreement.to_json()}


@dataclass(frozen=True, slots=True)
class DatasheetSection:
    heading: str
    sentences: Sequence[str]
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    numeric: bool = True


def datasheet(export: Export, exported: Sequence[tuple[ResolvedTask, Document]]) -> Datasheet:
    """Describe what the export's format holds of `export.tasks()`. Curators appear only under their pseudonyms."""
    store, project, as_of = export.store, export.project, export.selection.as_of
    tasks = [task for task, _ in exported]
    articles = list(export.joined(exported))
    documents = [held(document, export.format) for document in articles]
    spans = [span for document in documents for span in document.spans]
    whole = [span for document in articles for span in document.spans]
    names, origins = pseudonyms(store, project), Counter[str]()
    models: dict[str, None] = {}
    conditions: dict[int, Condition | None] = {}
    blind, assisted, outcomes = [], [], Counter[str]()
    for (_, own), (_, corrections) in zip(exported, with_corrections(store, project, tasks), strict=True):
        document = held(own, export.format)
        firsts = first_corrections(corrections)
        origins.update(firsts[place][0] for place in map(place_of, document.spans) if place in firsts)
        versions = [correction.model_version for correction in corrections if correction.model_version]
        models |= dict.fromkeys(versions)
        conditions |= {correction.revision.id: correction.condition for correction in corrections}
        outcomes.update(edit.kind for correction in corrections for edit in correction.relation_edits)
        if versions:
            assisted.append(document)
        elif {correction.condition for correction in corrections} == {"blind"}:
            blind.append(document)
    opinions = [opinion for task in tasks for opinion in task.opinions]
    disputed = [task for task in tasks if task.disputed]
    hashes = {text_hash(document.text) for document in documents}
    return Datasheet(
        title=project.title or f"Project {project.studio_id}",
        language=project.settings.language,
        as_of=as_of and min(as_of, now()),
        first_annotated=min((opinion.made_at for opinion in opinions), default=None),
        last_annotated=max((opinion.made_at for opinion in opinions), default=None),
        documents=len(documents),
        tasks=len(tasks),
        repeated_texts=len(documents) - len(hashes),
        not_reviewed=sum(not task.opinions for task in tasks),
        words=sum(len(document.text.split()) for document in documents),
        spans=len(spans),
        splits=dict(Counter(document.split for document in documents if document.split).most_common()),
        labels=_label_counts(documents),
        curators=len(set(map(curator, opinions))),
        agreement=agreement(tasks, conditions, name=lambda opinion: names.get(curator(opinion), UNKNOWN)),
        disputed=len(disputed),
        adjudicated=sum(not task.open for task in disputed),
        rule=export.selection.rule or project.settings.gold_rule,
        pre_annotated=len(assisted),
        origins={origin: origins[origin] for origin in _ORIGINS},
        models=tuple(models),
        sources=sources(store, hashes, models),
        left_out={reason: len(ids) for reason, ids in export.left_out.items()},
        concept_ids=_count_ids(spans),
        distinct_concepts=_count_distinct(spans),
        derived_ids=dict(Counter(derivations(spans)).most_common()),
        as_submitted=export.selection.as_submitted,
        format=export.format,
        spans_dropped=len(whole) - len(spans),
        concept_ids_dropped=_count_ids(whole) - _count_ids(spans),
        relations=relation_counts(documents, articles, {kind: outcomes[kind] for kind in RELATION_KINDS}),
        blind=Part.of(blind),
        assisted=Part.of(assisted),
        licences=dict(Counter(str(d.meta[LICENCE]) for d in articles if d.meta.get(LICENCE)).most_common()),
        retracted=tuple(str(document.id) for document in articles if document.meta.get(RETRACTED) is True),
        partial_articles=tuple(export.articles.partial.values()),
        edited_articles=tuple(export.articles.edited.values()),
    )


def _count_ids(spans: Iterable[Span]) -> int:
    return sum(len(span.concepts) for span in spans)


def _count_distinct(spans: Iterable[Span]) -> int:
    return len({concept for span in spans for concept in concept_set(span)})


def _label_counts(documents: Sequence[Document]) -> dict[str, LabelCounts]:
    annotated = Counter(
        label for d in documents for label in {*(d.labels or ()), *(s.label for s in d.spans)}
    )
    counts = {}
    for label in sorted(annotated):
        spans = [
            (d.text[s.start : s.end].casefold(), s) for d in documents for s in d.spans if s.label == label
        ]
        linked = sum(bool(span.concepts) for _, span in spans)
        mentions, concepts = len({words for words, _ in spans}), _count_distinct(span for _, span in spans)
        counts[label] = LabelCounts(annotated[label], len(spans), mentions, linked, concepts)
    return counts
