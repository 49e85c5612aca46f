"""Renaming the labels of documents."""

from collections.abc import Mapping
from dataclasses import replace

from corpora.document import Document, Span

# The attribute that keeps the label a span had in its file, once that label is mapped to another.
MENTION_TYPE = "mention_type"
NCBI_TYPES = dict.fromkeys(("SpecificDisease", "DiseaseClass", "Modifier", "CompositeMention"), "Disease")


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
