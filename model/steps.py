"""The model's steps that follow the network. They need no torch, and work on spans from any source."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType

from corpora.document import Document
from model.linking import Linker
from model.pipeline import DocumentStep, Step
from model.rules.negation import DISABILITY, NEGATION, SCOPE, NegationStep

# The labels that are only made around other spans, and all that these steps know by name.
DEPENDENT_LABELS = (NEGATION, SCOPE)
STEP_LABELS = (DISABILITY, *DEPENDENT_LABELS)


def steps_after_network(
    heads: Mapping[str, str],
    *,
    language: str,
    linker: Linker | None = None,
    vocabularies: Mapping[str, Sequence[object]] = MappingProxyType({}),
) -> list[Step]:
    """`heads` gives, for each label that the spans carry, the model's label that it stands for."""
    steps: list[Step] = []
    if DISABILITY in heads.values() and any(head in DEPENDENT_LABELS for head in heads.values()):
        steps.append(NegationStep(language, heads))
    if linker:
        steps.append(LinkStep(linker, heads, vocabularies))
    return steps


@dataclass(frozen=True)
class LinkStep(DocumentStep):
    linker: Linker
    heads: Mapping[str, str]
    vocabularies: Mapping[str, Sequence[object]] = field(default_factory=dict)
    cacheable: bool = False

    def apply(self, document: Document) -> Document:
        return replace(document, spans=self.linker.link(document.text, document.spans, heads=self.heads))


@dataclass(frozen=True)
class KeepLabels(DocumentStep):
    """Drops the spans that were found only because another step needed them."""

    labels: Collection[str]

    def apply(self, document: Document) -> Document:
        return replace(document, spans=tuple(span for span in document.spans if span.label in self.labels))
