"""What a datasheet says about the curators' agreement."""

from collections.abc import Iterator, Sequence

from backend.loop.layers.figures import Figure, Section
from backend.reports.publishing.datasheet import Datasheet
from backend.reports.quality.disagreements import RULES

_APART = "Assisted curators can agree by accepting the same mistake. Blind ones were shown no suggestions."


def agreement_sections(sheet: Datasheet) -> Iterator[Section]:
    found, layers = sheet.agreement, sheet.agreement.layers
    if not found.tasks:
        yield Section("Agreement", ["No document was annotated by two curators, so agreement is not known."])
        return
    sentences = [
        f"Two or more curators annotated {found.tasks:,} of the {sheet.unit}, and differed on {sheet.disputed:,}.",
        f"Of those, {sheet.adjudicated:,} had an adjudication.",
    ]
    if sheet.adjudicated < sheet.disputed:
        sentences.append(f"For the rest, {RULES[sheet.rule]}, unless one is marked as ground truth.")
    sentences += (layer.agreement_words(found.totals(layer)) for layer in layers)
    if not found.apart and (count := found.conditions["assisted"].tasks):
        sentences.append(
            f"Both corrected suggestions on {count:,} of the {sheet.unit}, which raises agreement."
        )
    labels = {"All labels": found.row(layers[:1]), **found.by_group(layers[0])}
    header = ("Label", *(figure.name for figure in labels["All labels"] if figure.note))
    yield Section("Agreement", sentences, header, [(x, *_headlines(own)) for x, own in labels.items()])
    if rows := [(f"Both {x}", own.tasks, *_headlines(own.row(layers))) for x, own in found.apart.items()]:
        header = ("Curators", sheet.unit.capitalize(), *(f.name for f in _headlines(found.row(layers))))
        yield Section("Agreement, blind and assisted", [_APART], header, rows)


def _headlines(figures: Sequence[Figure]) -> list[Figure]:
    return [figure for figure in figures if figure.note]
