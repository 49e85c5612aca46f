"""A datasheet in words, for a page or a Markdown file."""

import re
from collections.abc import Iterable, Iterator

from backend.domain.learning.versions import NO_MODEL
from backend.loop.layers.figures import Section
from backend.loop.suggesters.from_file import FROM_FILE
from backend.reports.counting import plural
from backend.reports.publishing.datasheet import Datasheet
from backend.reports.publishing.datasheet_agreement import agreement_sections

_ORIGINS = {
    "accepted": "Suggested by a model, and accepted",
    "moved": "Suggested, and moved by a curator",
    "relabelled": "Suggested, and relabelled by a curator",
    "added": "Added by a curator",
    "blind": "Marked by a curator on a blind task",
}


def sections(sheet: Datasheet) -> list[Section]:
    credit = [(source.name, source.role, source.credit or "None was given.") for source in sheet.sources]
    return [
        Section("Contents", list(_contents(sheet))),
        *sheet.sections,
        *agreement_sections(sheet),
        _pre_annotation(sheet),
        *_licences(sheet),
        Section("Sources and credit", _rights(sheet), ("Source", "Role", "Credit"), credit, numeric=False),
    ]


def markdown(sheet: Datasheet) -> str:
    parts = [f"# Datasheet: {_escaped(sheet.title)}"]
    for section in sections(sheet):
        parts += [f"## {section.heading}", "\n".join(map(_escaped, filter(None, section.sentences)))]
        if section.rows:
            rows = [section.header, ["---"] * len(section.header), *section.rows]
            parts.append("\n".join(f"| {' | '.join(map(_escaped, row))} |" for row in rows))
    return "\n\n".join(filter(None, parts)) + "\n"


def _contents(sheet: Datasheet) -> Iterator[str]:
    spans = sheet.facts["spans"]
    yield f"Documents: {sheet.documents:,}. Words: {sheet.words:,}. Spans: {spans:,}. Language: {sheet.language}."
    if sheet.tasks != sheet.documents:
        yield f"Articles were annotated section by section, in {sheet.tasks:,} tasks."
    if partial := sheet.partial_articles:
        yield f"Articles that hold only the sections that are done: {len(partial):,}. They are {', '.join(partial)}."
    if edited := sheet.edited_articles:
        yield f"Articles whose text was edited: {len(edited):,}. They are {', '.join(edited)}."
    if sheet.first_annotated and sheet.last_annotated:
        first, last = sheet.first_annotated.astimezone(), sheet.last_annotated.astimezone()
        yield f"Curators: {sheet.curators:,}, working from {first:%Y-%m-%d} to {last:%Y-%m-%d}."
    if sheet.as_of:
        yield f"This is the corpus as it stood on {sheet.as_of.astimezone():%Y-%m-%d at %H:%M %Z}."
    if sheet.splits:
        yield f"Splits: {_listed(sheet.splits.items())}."
    if sheet.repeated_texts:
        yield f"Documents that repeat the text of another: {sheet.repeated_texts:,}."
    if sheet.retracted:
        yield f"Retracted articles: {len(sheet.retracted):,} ({', '.join(sheet.retracted)})."
    if sheet.not_reviewed:
        yield f"Documents that are included without a standing, reviewed annotation: {sheet.not_reviewed:,}."
    if sheet.left_out:
        yield f"Tasks left out: {_listed(sheet.left_out.items())}."
    if sheet.dropped:
        lost = " and ".join(plural(count, unit) for unit, count in sheet.dropped.items())
        yield f"The counts are those of the {sheet.format} files, which have no place for another {lost}."


def _pre_annotation(sheet: Datasheet) -> Section:
    sentences = [
        f"Curators corrected a model's suggestions on {sheet.pre_annotated:,} of {sheet.tasks:,} {sheet.unit}."
    ]
    if sheet.blind.tasks:
        sentences.append(f"Annotated blind, with no suggestions: {sheet.blind.tasks:,}.")
    if FROM_FILE in sheet.models:
        sentences.append("Suggestions also came with the imported files, and count here as a model's.")
    if models := [version for version in sheet.models if version != FROM_FILE]:
        versions = ("none (term memory alone)" if version == NO_MODEL else version for version in models)
        sentences.append(f"Model versions: {', '.join(versions)}.")
    blind, spans = sheet.blind.spans, sheet.facts["spans"]
    origins = {**sheet.origins, "added": sheet.origins["added"] - blind, "blind": blind}
    rows = [(_ORIGINS[origin], n, f"{n / spans:.1%}") for origin, n in origins.items() if n > 0]
    return Section("Pre-annotation", sentences, ("Origin", "Spans", "Share"), rows)


def _licences(sheet: Datasheet) -> Iterator[Section]:
    if sheet.licences:
        rows = [*sheet.licences.items()]
        stated = "These are the terms that the articles state. Read them before you publish the texts."
        yield Section("Licences", [stated], ("Licence", "Documents"), rows, numeric=False)


def _rights(sheet: Datasheet) -> list[str]:
    unknown = sheet.documents - sum(sheet.licences.values())
    texts = f"{unknown:,} of the texts" if sheet.licences else "the texts"
    advice = f"Curaloop does not know who holds the rights to {texts}. Add their source and licence."
    return [advice] if unknown or not sheet.licences else []


def _listed(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts)


def _escaped(value: object) -> str:
    text = f"{value:,}" if isinstance(value, int) else str(value)
    plain = " ".join(text.split()).encode(errors="replace").decode()
    return re.sub(r"[\\`*_\[\]<>|#&~]", r"\\\g<0>", plain)
