"""The step that answers a config's choices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from backend.domain.schema.screening import Screening
from corpora import Document, Span
from corpora.formats.label_studio.controls import Control
from corpora.labels import looked_up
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
    screening: Screening | None = None

    def only(self, typed: Sequence[str]) -> Self:
        """With the choices that a user names, of the config's and the model's."""
        chosen = chosen_names(typed, dict.fromkeys((*self.controls, *self.model.names)), "The project")
        return replace(self, controls={name: self.controls.get(name) for name in chosen})

    def apply(self, document: Document) -> Document:
        return self.on_mentions(self._on_document(document))

    def relevance(self, text: str) -> float | None:
        """From 0 to 1, once screening has been learned. It orders papers, and is no probability."""
        choice = self.screening and looked_up(self.model.of_documents, self.screening.name)
        if not (self.screening and choice and (self.screening.relevant,) in choice.answers):
            return None
        score = float(choice.scores([text])[0, choice.answers.index((self.screening.relevant,))])
        return min(max((score + 1) / 2, 0), 1)

    def _on_document(self, document: Document) -> Document:
        names = [name for name, control in self.controls.items() if not (control and control.per_mention)]
        # A paper that is wrongly put aside is never seen again, while the answer costs one key.
        barred = self.screening and (self.screening.name, (self.screening.irrelevant,))
        given = dict(document.answers)
        for name, answer in self.model.on_document(document, names).items():
            if (name, answer) != barred and (shown := self._shown(name, answer, "", given)):
                given.setdefault(name, as_stored(shown))
        return replace(document, answers=given)

    def on_mentions(self, document: Document) -> Document:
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
