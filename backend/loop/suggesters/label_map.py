"""The step that puts the network's spans under the project's names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from corpora import Document
from model.pipeline import DocumentStep


@dataclass(frozen=True)
class LabelMapStep(DocumentStep):
    """`heads` gives each of the project's labels its head. Of labels that share one, the first is used."""

    heads: Mapping[str, str]

    def apply(self, document: Document) -> Document:
        names = {head: label for label, head in reversed(list(self.heads.items()))}
        return replace(document, spans=tuple(replace(s, label=names[s.label]) for s in document.spans))
