"""The standard labels, the names that corpora give them, and renaming the labels of documents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from corpora.document import Document, Span
from corpora.errors import UserError

T = TypeVar("T")

# The attribute that keeps the label a span had in its file, once that label is mapped to another.
MENTION_TYPE = "mention_type"
NCBI_TYPES = dict.fromkeys(("SpecificDisease", "DiseaseClass", "Modifier", "CompositeMention"), "Disease")
BIORED_TYPES = {
    "DiseaseOrPhenotypicFeature": "Disease",
    "ChemicalEntity": "Chemical",
    "GeneOrGeneProduct": "Gene",
    "OrganismTaxon": "Species",
    "SequenceVariant": "Variant",
    "CellLine": "CellLine",
}
TMVAR_TYPES = dict.fromkeys(
    ("DNAMutation", "ProteinMutation", "OtherMutation", "SNP", "DNAAllele", "ProteinAllele", "AcidChange"),
    "Variant",
)
# The labels whose ids Curaloop knows how to spell.
STANDARD_LABELS = (*BIORED_TYPES.values(), "Phenotype")
_STANDARD = {
    name.casefold(): label
    for names in (NCBI_TYPES, BIORED_TYPES, TMVAR_TYPES, {label: label for label in STANDARD_LABELS})
    for name, label in names.items()
    # A project's own Modifier is seldom a disease.
    if name != "Modifier"
}


def spelled(typed: str, names: Iterable[str]) -> str | None:
    """The one of these names that is meant: the very same, or else the first that differs only in letter case."""
    folded = typed.strip().casefold()
    alike = [name for name in names if name.strip().casefold() == folded]
    return typed if typed in alike else next(iter(alike), None)


def looked_up(by_name: Mapping[str, T], *names: str) -> T | None:
    """What is listed under the first of these names that is there, however it is `spelled`."""
    return next((by_name[key] for name in names if (key := spelled(name, by_name)) is not None), None)


def chosen_labels(typed: Iterable[str], known: Sequence[str], corpus: str) -> tuple[str, ...]:
    """The labels of a corpus that a user asks for, or else all."""
    chosen = {name: spelled(name, known) for name in typed}
    if unknown := [name for name, label in chosen.items() if not label]:
        listed = ", ".join(known) or "none"
        raise UserError(f"{corpus} does not annotate {unknown[0]}. Its labels are: {listed}.")
    return tuple(dict.fromkeys(filter(None, chosen.values()) if chosen else known))


def standard_label(label: str) -> str:
    """`gene` and BioRED's `GeneOrGeneProduct` are `Gene`. A label that is no standard one stays as it is."""
    return _STANDARD.get(label.casefold(), label)


def rename_labels(document: Document, names: Mapping[str, str]) -> Document:
    if not names:
        return document

    def renamed(span: Span) -> Span:
        if names.get(span.label, span.label) == span.label:
            return span
        return replace(
            span, label=names[span.label], attributes={MENTION_TYPE: span.label, **span.attributes}
        )

    labels = document.labels and tuple(dict.fromkeys(names.get(label, label) for label in document.labels))
    return replace(document, spans=tuple(map(renamed, document.spans)), labels=labels)
