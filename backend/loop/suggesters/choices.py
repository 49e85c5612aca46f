"""The step that answers a config's choices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from corpora import Document, Span
from corpora.formats.label_studio.controls import Control
from model.choices import ChoiceModel
from model.choices.choice_model import as_stored, chosen_names
from model.pipeline import DocumentStep


@dataclass(frozen=True)
class ChoiceStep(DocumentStep):
    """It gives only what a curator would see: an option that the config lists, where its control is shown.

    An answer that is there already, as from a guideline, stays. A choice with no control has no such limits.
    """

    model: ChoiceModel
    controls: Mapping[str, Control | None]
    heads: Mapping[str, str]
    language: str

    def only(self, typed: Sequence[str]) -> Self:
        """With the choices that a user names, of the config's and the model's."""
        chosen = chosen_names(typed, dict.fromkeys((*self.controls, *self.model.names)), "The project")
        return replace(self, controls={name: self.controls.get(name) for name in chosen})

    def apply(self, document: Document) -> Document:
        names = [name for name, control in self.controls.items() if not control or control.per_mention]
        if not names:
            return document
        known = (replace(span, label=self.heads.get(span.label, span.label)) for span in document.spans)
        found = self.model.on_mentions(replace(document, spans=tuple(known)), names, self.language)

        def answered(number: int, span: Span) -> Span:
            given = dict(span.attributes)
            for name, answers in found.items():
                if answer := self._shown(name, answers[number], span.label, {**document.answers, **given}):
                    given.setdefault(name, as_stored(answer))
            return replace(span, attributes=given)

        return replace(document, spans=tuple(answered(*each) for each in enumerate(document.spans)))

    def _shown(
        self, name: str, answer: Sequence[str], label: str, given: Mapping[str, Any]
    ) -> tuple[str, ...]:
        control = self.controls[name]
        return control.offered(answer, label, given) if control else tuple(answer)
