"""The facts that go with a published corpus, and their form as Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from backend.domain.project_settings import GoldRule
from backend.domain.versions import NO_MODEL
from backend.loop.corrections.gold import Work
from backend.reports.publishing.credit import CreditedSource, sources
from backend.reports.publishing.export import Export
from backend.reports.publishing.provenance import pseudonyms, with_provenance
from backend.reports.quality.agreement import Agreement, agreement
from backend.reports.quality.disagreements import RULES
from backend.reports.snapshot import UNKNOWN, curator, with_corrections
from corpora import Document
from corpora.document import text_hash

_ORIGINS = {
    "accepted": "Suggested by a model, and accepted",
    "moved": "Suggested, and moved by a curator",
    "relabelled": "Suggested, and relabelled by a curator",
    "added": "Added by a curator",
}


@dataclass(frozen=True, slots=True)
class LabelCounts:
    """`documents` are those annotated for the label, whether or not they have a span of it."""

    documents: int
    spans: int
    distinct_mentions: int
    with_concepts: int


@dataclass(frozen=True, slots=True)
class Datasheet:
    """`pre_annotated` counts the documents on which a curator is known to have been shown a suggestion."""

    title: str
    language: str
    as_of: datetime | None
    first_annotated: datetime | None
    last_annotated: datetime | None
    documents: int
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

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"agreement": self.agreement.to_json()}


def datasheet(export: Export, exported: Sequence[tuple[Work, Document]]) -> Datasheet:
    """Describe just what `export.works()` gave. Curators appear only under their pseudonyms."""
    store, project = export.store, export.project
    works, documents = [work for work, _ in exported], [document for _, document in exported]
    names, origins = pseudonyms(store, project), Counter[str]()
    models: dict[str, None] = {}
    pre_annotated = 0
    for work, corrections in with_corrections(store, project, works):
        traced = with_provenance(work, corrections, names)
        origins.update(
            s.provenance["origin"] for s in (traced.spans if traced else ()) if "origin" in s.provenance
        )
        versions = [correction.model_version for correction in corrections if correction.model_version]
        models |= dict.fromkeys(versions)
        pre_annotated += bool(versions)
    opinions = [opinion for work in works for opinion in work.opinions]
    disputed = [work for work in works if work.disputed]
    hashes = {text_hash(document.text) for document in documents}
    return Datasheet(
        title=project.title or f"Project {project.studio_id}",
        language=project.settings.language,
        as_of=export.selection.as_of,
        first_annotated=min((opinion.made_at for opinion in opinions), default=None),
        last_annotated=max((opinion.made_at for opinion in opinions), default=None),
        documents=len(documents),
        repeated_texts=len(documents) - len(hashes),
        not_reviewed=sum(not work.opinions for work in works),
        words=sum(len(document.text.split()) for document in documents),
        spans=sum(len(document.spans) for document in documents),
        splits=dict(Counter(document.split for document in documents if document.split).most_common()),
        labels=_label_counts(documents),
        curators=len(set(map(curator, opinions))),
        agreement=agreement(works, name=lambda opinion: names.get(curator(opinion), UNKNOWN)),
        disputed=len(disputed),
        adjudicated=sum(work.adjudication is not None for work in disputed),
        rule=export.selection.rule or project.settings.gold_rule,
        pre_annotated=pre_annotated,
        origins={origin: origins[origin] for origin in _ORIGINS},
        models=tuple(models),
        sources=sources(store, hashes, models),
        left_out={reason: len(tasks) for reason, tasks in export.left_out.items()},
    )


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    sentences: Sequence[str]
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    numeric: bool = True


def sections(sheet: Datasheet) -> list[Section]:
    """The datasheet in words, for a page or a file."""
    labels = [(name, *(f"{n:,}" for n in asdict(counts).values())) for name, counts in sheet.labels.items()]
    origins = [(_ORIGINS[o], f"{n:,}", f"{n / sheet.spans:.1%}") for o, n in sheet.origins.items() if n]
    shown = f"Curators corrected a model's suggestions on {sheet.pre_annotated:,} of {sheet.documents:,} documents."
    versions = ("none (term memory alone)" if version == NO_MODEL else version for version in sheet.models)
    models = [f"Model versions: {', '.join(versions)}."] if sheet.models else []
    credit = [(source.name, source.role, source.credit or "None was given.") for source in sheet.sources]
    rights = "Curaloop does not know who holds the rights to the texts. Add their source and licence."
    return [
        Section("Contents", list(_contents(sheet))),
        Section("Labels", [], ("Label", "Documents", "Spans", "Distinct mentions", "With concepts"), labels),
        _agreement(sheet),
        Section("Pre-annotation", [shown, *models], ("Origin", "Spans", "Share"), origins),
        Section("Sources and credit", [rights], ("CreditedSource", "Role", "Credit"), credit, numeric=False),
    ]


def markdown(sheet: Datasheet) -> str:
    parts = [f"# Datasheet: {_escaped(sheet.title)}"]
    for section in sections(sheet):
        parts += [f"## {section.heading}", "\n".join(map(_escaped, section.sentences))]
        if section.rows:
            rows = [section.header, ["---"] * len(section.header), *section.rows]
            parts.append("\n".join(f"| {' | '.join(map(_escaped, row))} |" for row in rows))
    return "\n\n".join(filter(None, parts)) + "\n"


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
        counts[label] = LabelCounts(annotated[label], len(spans), len({words for words, _ in spans}), linked)
    return counts


def _contents(sheet: Datasheet) -> Iterator[str]:
    yield f"Documents: {sheet.documents:,}. Words: {sheet.words:,}. Spans: {sheet.spans:,}. Language: {sheet.language}."
    if sheet.first_annotated and sheet.last_annotated:
        first, last = sheet.first_annotated.astimezone(), sheet.last_annotated.astimezone()
        yield f"Curators: {sheet.curators:,}, working from {first:%Y-%m-%d} to {last:%Y-%m-%d}."
    if sheet.as_of:
        yield f"This is the corpus as it stood on {sheet.as_of.astimezone():%Y-%m-%d at %H:%M %Z}."
    if sheet.splits:
        yield f"Splits: {_listed(sheet.splits.items())}."
    if sheet.repeated_texts:
        yield f"Documents that repeat the text of another: {sheet.repeated_texts:,}."
    if sheet.not_reviewed:
        yield f"Documents that are included without a standing, reviewed annotation: {sheet.not_reviewed:,}."
    if sheet.left_out:
        yield f"Tasks left out: {_listed(sheet.left_out.items())}."


def _agreement(sheet: Datasheet) -> Section:
    found = sheet.agreement
    if not found.tasks:
        return Section("Agreement", ["No document was annotated by two curators, so agreement is not known."])
    sentences = [
        f"Two or more curators annotated {found.tasks:,} of the documents, and differed on {sheet.disputed:,}.",
        f"Of those, {sheet.adjudicated:,} had an adjudication.",
    ]
    if sheet.adjudicated < sheet.disputed:
        sentences.append(f"For the rest, {RULES[sheet.rule]}, unless one is marked as ground truth.")
    scores = [("All labels", found.exact.micro, found.partial.micro)]
    scores += [(label, counts, found.partial.labels[label]) for label, counts in found.exact.labels.items()]
    rows = [(name, f"{100 * exact.f1:.1f}", f"{100 * partial.f1:.1f}") for name, exact, partial in scores]
    return Section("Agreement", sentences, ("Label", "Exact F1", "Partial F1"), rows)


def _listed(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts)


def _escaped(text: str) -> str:
    plain = " ".join(text.split()).encode(errors="replace").decode()
    return re.sub(r"[\\`*_\[\]<>|#&~]", r"\\\g<0>", plain)
