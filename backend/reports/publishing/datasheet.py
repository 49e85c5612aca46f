"""The facts that go with a published corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from backend.domain.clock import now
from backend.domain.project_settings import GoldRule
from backend.loop.gold.resolving import ResolvedTask
from backend.loop.layers import LAYERS
from backend.loop.layers.figures import Published, Section
from backend.loop.layers.opinions import place_of
from backend.reports.corrections import Condition, count_edits, with_corrections
from backend.reports.mends import published_guidelines
from backend.reports.publishing.credit import CreditedSource, sources
from backend.reports.publishing.export import Export
from backend.reports.publishing.provenance import first_corrections, pseudonyms
from backend.reports.quality.agreement import Agreement, agreement
from backend.reports.snapshot import UNKNOWN, curator
from corpora import Document
from corpora.document import text_hash
from corpora.files.writing import held
from corpora.formats.articles.meta import LICENCE, RETRACTED

_ORIGINS = ("accepted", "moved", "relabelled", "added")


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
    splits: Mapping[str, int]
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
    as_submitted: bool
    format: str
    blind: Part
    assisted: Part
    licences: Mapping[str, int]
    retracted: tuple[str, ...]
    partial_articles: tuple[str, ...]
    edited_articles: tuple[str, ...]
    # What the layers say, and how many of each one's marks the format has no place for.
    facts: Mapping[str, Any]
    sections: tuple[Section, ...]
    dropped: Mapping[str, int]

    @property
    def unit(self) -> str:
        """What curators worked on, in words."""
        return "documents" if self.tasks == self.documents else "tasks"

    def to_json(self) -> dict[str, Any]:
        plain = {x: getattr(self, x) for x in self.__slots__ if x not in ("facts", "sections", "dropped")}
        return {**plain, **self.facts, "agreement": self.agreement.to_json()}


def datasheet(export: Export, exported: Sequence[tuple[ResolvedTask, Document]]) -> Datasheet:
    """Describe what the export's format holds of `export.tasks()`. Curators appear only under their pseudonyms."""
    store, project, as_of = export.store, export.project, export.selection.as_of
    tasks = [task for task, _ in exported]
    articles = list(export.joined(exported))
    documents = [held(document, export.format) for document in articles]
    names, origins = pseudonyms(store, project), Counter[str]()
    models: dict[str, None] = {}
    conditions: dict[int, Condition | None] = {}
    blind, assisted, outcomes = [], [], {layer: Counter[str]() for layer in LAYERS}
    for (_, own), (_, corrections) in zip(exported, with_corrections(store, project, tasks), strict=True):
        document = held(own, export.format)
        firsts = first_corrections(corrections)
        origins.update(firsts[place][0] for place in map(place_of, document.spans) if place in firsts)
        versions = [correction.model_version for correction in corrections if correction.model_version]
        models |= dict.fromkeys(versions)
        conditions |= {correction.revision.id: correction.condition for correction in corrections}
        for counted in map(count_edits, corrections):
            for layer, changes in counted.changes.items():
                outcomes[layer].update(change.kind for change in changes.elements())
        if versions:
            assisted.append(document)
        elif {correction.condition for correction in corrections} == {"blind"}:
            blind.append(document)
    opinions = [opinion for task in tasks for opinion in task.opinions]
    disputed = [task for task in tasks if task.disputed]
    hashes = {text_hash(document.text) for document in documents}
    dropped = {x: sum(map(x.size, articles)) - sum(map(x.size, documents)) for x in LAYERS}
    as_submitted = export.selection.as_submitted
    described = [x.describe(Published(documents, as_submitted, outcomes[x], dropped[x])) for x in LAYERS]
    described.append(published_guidelines(store, project, as_of))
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
        splits=dict(Counter(document.split for document in documents if document.split).most_common()),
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
        as_submitted=as_submitted,
        format=export.format,
        blind=Part.of(blind),
        assisted=Part.of(assisted),
        licences=dict(Counter(str(d.meta[LICENCE]) for d in articles if d.meta.get(LICENCE)).most_common()),
        retracted=tuple(str(document.id) for document in articles if document.meta.get(RETRACTED) is True),
        partial_articles=tuple(export.articles.partial.values()),
        edited_articles=tuple(export.articles.edited.values()),
        facts={name: value for facts, _ in described for name, value in facts.items()},
        sections=tuple(section for _, section in described if section.rows or any(section.sentences)),
        dropped={layer.unit: count for layer, count in dropped.items() if count},
    )
