"""The standard labels, the names that corpora give them, and renaming the labels of documents."""

from collections.abc import Mapping
from dataclasses import replace

from corpora.document import Document, Span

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
