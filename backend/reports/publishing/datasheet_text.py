"""A datasheet in words, for a page or a Markdown file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass

from backend.domain.versions import NO_MODEL
from backend.reports.counting import plural
from backend.reports.publishing.datasheet import Datasheet
from backend.reports.quality.disagreements import RULES

_ORIGINS = {
    "accepted": "Suggested by a model, and accepted",
    "moved": "Suggested, and moved by a curator",
    "relabelled": "Suggested, and relabelled by a curator",
    "added": "Added by a curator",
}
_DERIVATIONS = {
    "name": "from a name that a curator typed",
    "search": "from a search that was submitted before its answer came",
    "repeat": "from a repeat of the mention",
    "abbreviation": "from its abbreviation or long form",
}
_LABEL_COLUMNS = ("Label", "Documents", "Spans", "Distinct mentions", "With concepts", "Distinct concepts")


@dataclass(frozen=True, slots=True)
class DatasheetSection:
    heading: str
    sentences: Sequence[str]
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    numeric: bool = True


def sections(sheet: Datasheet) -> list[DatasheetSection]:
    labels = [(name, *(f"{n:,}" for n in asdict(counts).values())) for name, counts in sheet.labels.items()]
    origins = [(_ORIGINS[o], f"{n:,}", f"{n / sheet.spans:.1%}") for o, n in sheet.origins.items() if n]
    shown = f"Curators corrected a model's suggestions on {sheet.pre_annotated:,} of {sheet.documents:,} documents."
    versions = ("none (term memory alone)" if version == NO_MODEL else version for version in sheet.models)
    models = [f"Model versions: {', '.join(versions)}."] if sheet.models else []
    credit = [(source.name, source.role, source.credit or "None was given.") for source in sheet.sources]
    rights = "Curaloop does not know who holds the rights to the texts. Add their source and licence."
    return [
        DatasheetSection("Contents", list(_contents(sheet))),
        DatasheetSection("Labels", [], _LABEL_COLUMNS, labels),
        DatasheetSection("Concepts", list(_concepts(sheet))),
        _agreement(sheet),
        DatasheetSection("Pre-annotation", [shown, *models], ("Origin", "Spans", "Share"), origins),
        DatasheetSection("Sources and credit", [rights], ("Source", "Role", "Credit"), credit, numeric=False),
    ]


def markdown(sheet: Datasheet) -> str:
    parts = [f"# Datasheet: {_escaped(sheet.title)}"]
    for section in sections(sheet):
        parts += [f"## {section.heading}", "\n".join(map(_escaped, section.sentences))]
        if section.rows:
            rows = [section.header, ["---"] * len(section.header), *section.rows]
            parts.append("\n".join(f"| {' | '.join(map(_escaped, row))} |" for row in rows))
    return "\n\n".join(filter(None, parts)) + "\n"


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
    if sheet.spans_dropped or sheet.concept_ids_dropped:
        yield (
            f"The counts are those of the {sheet.format} files, which have no place for another "
            f"{plural(sheet.spans_dropped, 'span')} and {plural(sheet.concept_ids_dropped, 'concept id')}."
        )


def _concepts(sheet: Datasheet) -> Iterator[str]:
    yield f"Concept ids: {sheet.concept_ids:,}. Distinct concepts: {sheet.distinct_concepts:,}."
    derived = sum(sheet.derived_ids.values())
    ways = _listed((_DERIVATIONS.get(way, way), count) for way, count in sheet.derived_ids.items())
    if sheet.as_submitted:
        yield "Every id is as a curator submitted it. Those that Curaloop derived are left out."
    elif sheet.concept_ids:
        yield f"Ids that Curaloop derived after a submission: {derived:,}{f' ({ways})' if derived else ''}."


def _agreement(sheet: Datasheet) -> DatasheetSection:
    found = sheet.agreement
    if not found.tasks:
        return DatasheetSection(
            "Agreement", ["No document was annotated by two curators, so agreement is not known."]
        )
    sentences = [
        f"Two or more curators annotated {found.tasks:,} of the documents, and differed on {sheet.disputed:,}.",
        f"Of those, {sheet.adjudicated:,} had an adjudication.",
    ]
    if sheet.adjudicated < sheet.disputed:
        sentences.append(f"For the rest, {RULES[sheet.rule]}, unless one is marked as ground truth.")
    if found.concepts.total:
        sentences.append(
            f"Where two curators marked the same span and both gave it a concept, they gave the same one "
            f"in {found.concepts.correct:,} of {plural(found.concepts.total, 'case')}."
        )
    scores = [("All labels", found.exact.micro, found.partial.micro)]
    scores += [(label, counts, found.partial.labels[label]) for label, counts in found.exact.labels.items()]
    rows = [(name, f"{100 * exact.f1:.1f}", f"{100 * partial.f1:.1f}") for name, exact, partial in scores]
    return DatasheetSection("Agreement", sentences, ("Label", "Exact F1", "Partial F1"), rows)


def _listed(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts)


def _escaped(text: str) -> str:
    plain = " ".join(text.split()).encode(errors="replace").decode()
    return re.sub(r"[\\`*_\[\]<>|#&~]", r"\\\g<0>", plain)
