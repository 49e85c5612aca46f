"""What a datasheet says about the curators' agreement."""

from collections.abc import Iterator, Mapping, Sequence

from backend.loop.layers.parts import Figure, Section
from backend.reports.publishing.datasheet import Datasheet
from backend.reports.quality.disagreements import RULES


def agreement_sections(sheet: Datasheet) -> list[Section]:
    return [_agreement(sheet), *_agreement_apart(sheet)]


def _agreement(sheet: Datasheet) -> Section:
    found = sheet.agreement
    if not found.tasks:
        return Section("Agreement", ["No document was annotated by two curators, so agreement is not known."])
    sentences = [
        f"Two or more curators annotated {found.tasks:,} of the {sheet.unit}, and differed on {sheet.disputed:,}.",
        f"Of those, {sheet.adjudicated:,} had an adjudication.",
    ]
    if sheet.adjudicated < sheet.disputed:
        sentences.append(f"For the rest, {RULES[sheet.rule]}, unless one is marked as ground truth.")
    sentences += (layer.agreement_words(found.measures[layer]) for layer in found.layers)
    if not found.apart and (assisted := found.conditions["assisted"].tasks):
        sentences.append(
            f"Both corrected suggestions on {assisted:,} of the {sheet.unit}, which raises agreement."
        )
    first = found.layers[0]
    return _table(
        "Agreement", sentences, "Label", {"All labels": found.row([first]), **found.by_group(first)}
    )


def _agreement_apart(sheet: Datasheet) -> Iterator[Section]:
    parts = {
        f"Both {condition}": [
            Figure(sheet.unit.capitalize(), part.tasks, "Shared"),
            *part.row(sheet.agreement.layers),
        ]
        for condition, part in sheet.agreement.apart.items()
    }
    meaning = (
        "Assisted curators can agree by accepting the same mistake. Blind ones were shown no suggestions."
    )
    if parts:
        yield _table("Agreement, blind and assisted", [meaning], "Curators", parts)


def _table(
    heading: str, sentences: Sequence[str], column: str, rows: Mapping[str, Sequence[Figure]]
) -> Section:
    """Of the headlines among each row's figures."""
    kept = [(name, *(figure for figure in figures if figure.note)) for name, figures in rows.items()]
    return Section(heading, sentences, (column, *(f.name for f in next(iter(rows.values())) if f.note)), kept)
