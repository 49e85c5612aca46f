"""What a datasheet says about the curators' agreement."""

from collections.abc import Iterator

from backend.reports.counting import plural
from backend.reports.publishing.datasheet import Datasheet, DatasheetSection
from backend.reports.quality.disagreements import RULES
from corpora.scoring import Counts


def agreement_sections(sheet: Datasheet) -> list[DatasheetSection]:
    return [_agreement(sheet), *_agreement_apart(sheet)]


def _agreement(sheet: Datasheet) -> DatasheetSection:
    found = sheet.agreement
    if not found.tasks:
        return DatasheetSection(
            "Agreement", ["No document was annotated by two curators, so agreement is not known."]
        )
    sentences = [
        f"Two or more curators annotated {found.tasks:,} of the {sheet.unit}, and differed on {sheet.disputed:,}.",
        f"Of those, {sheet.adjudicated:,} had an adjudication.",
    ]
    if sheet.adjudicated < sheet.disputed:
        sentences.append(f"For the rest, {RULES[sheet.rule]}, unless one is marked as ground truth.")
    if found.concepts.total:
        sentences.append(
            f"Where two curators marked the same span and both gave it a concept, they gave the same one "
            f"in {found.concepts.correct:,} of {plural(found.concepts.total, 'case')}."
        )
    if found.relations and found.relations.typed.labels:
        pairs, typed = _points(found.relations.pairs.micro), _points(found.relations.typed.micro)
        sentences.append(
            f"On relations, their F1 is {pairs} for pairs of concepts, and {typed} with the types."
        )
    if not found.apart and (assisted := found.conditions["assisted"].tasks):
        sentences.append(
            f"Both corrected suggestions on {assisted:,} of the {sheet.unit}, which raises agreement."
        )
    scores = [("All labels", found.exact.micro, found.partial.micro)]
    scores += [(label, counts, found.partial.labels[label]) for label, counts in found.exact.labels.items()]
    rows = [(name, f"{100 * exact.f1:.1f}", f"{100 * partial.f1:.1f}") for name, exact, partial in scores]
    return DatasheetSection("Agreement", sentences, ("Label", "Exact F1", "Partial F1"), rows)


def _agreement_apart(sheet: Datasheet) -> Iterator[DatasheetSection]:
    rows = [
        (
            f"Both {condition}",
            f"{part.tasks:,}",
            _points(part.exact.micro),
            _points(part.partial.micro),
            "–" if part.concepts.accuracy is None else f"{part.concepts.accuracy:.1%}",
            *(
                [_points(part.relations.typed.micro if part.relations else Counts())]
                if sheet.agreement.relations
                else []
            ),
        )
        for condition, part in sheet.agreement.apart.items()
    ]
    if rows:
        header = (
            "Curators",
            sheet.unit.capitalize(),
            "Exact F1",
            "Partial F1",
            "Same concept",
            "Typed relations' F1",
        )
        meaning = (
            "Assisted curators can agree by accepting the same mistake. Blind ones were shown no suggestions."
        )
        yield DatasheetSection("Agreement, blind and assisted", [meaning], header[: len(rows[0])], rows)


def _points(counts: Counts) -> str:
    return "–" if counts == Counts() else f"{100 * counts.f1:.1f}"
