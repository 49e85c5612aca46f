"""The component that answers choices."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from corpora.assertions import ASSERTION
from corpora.document import Document, text_hash
from corpora.errors import UserError
from corpora.labels import looked_up, spelled
from model.choices import storage
from model.choices.classifier import Answer
from model.choices.contexts import Contexts
from model.choices.document_choices import DocumentChoice
from model.choices.mention_choices import MentionChoice, is_assertion
from model.component import Component, Request, TrainingData
from model.pipeline import Prediction


@dataclass(frozen=True, eq=False)
class ChoiceModel(Component):
    """The choices that were `learned` about mentions, and those `of_documents`. It always answers `assertion`."""

    kind = "choices"

    learned: Mapping[str, MentionChoice] = field(default_factory=dict)
    of_documents: Mapping[str, DocumentChoice] = field(default_factory=dict)

    @classmethod
    def fit(cls, parent: "ChoiceModel | None", data: TrainingData) -> "ChoiceModel | None":
        """Each choice is learned afresh, so that an answer that was taken back is forgotten.

        A file does not say which attributes are choices, so a corpus teaches only `assertion`.
        """
        barred = {*data.exclude, *(data.spans.withheld if data.spans else ())}
        corpora = (d for source in data.sources.values() for d in source if d.split != "test")
        asserting = [d for d in corpora if any(is_assertion(name) for s in d.spans for name in s.attributes)]
        corrections, asserting = (
            [document for document in documents if text_hash(document.text) not in barred]
            for documents in (data.corrections, asserting)
        )
        listed = (name for document in corrections for name in document.choices or ())
        learned, of_documents = (dict(parent.learned), dict(parent.of_documents)) if parent else ({}, {})
        for name in dict.fromkeys((ASSERTION, *(name for name in listed if not is_assertion(name)))):
            documents = [*asserting, *corrections] if name == ASSERTION else corrections
            if choice := MentionChoice.learn(name, documents, data.language):
                learned[name] = choice
            elif whole := DocumentChoice.learn(name, corrections):
                of_documents[name] = whole
        return cls(learned, of_documents) if learned or of_documents else None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((ASSERTION, *self.learned, *self.of_documents)))

    def on_document(self, document: Document, names: Iterable[str]) -> dict[str, Answer]:
        """Of these choices, the answers that it is sure of."""
        known = {name: choice for name in names if (choice := looked_up(self.of_documents, name))}
        return {name: found for name, choice in known.items() if (found := choice.answer(document.text))}

    def on_mentions(self, document: Document, names: Iterable[str], language: str) -> dict[str, list[Answer]]:
        """For each of these choices that it knows, in any letter case, an answer for each span."""
        known = {name: own for name in names if (own := spelled(name, (ASSERTION, *self.learned)))}
        if not (known and document.spans):
            return {}
        contexts = Contexts(document, language)
        choices = {name: self.learned.get(own) or MentionChoice(own) for name, own in known.items()}
        return {name: choice.answer(document.spans, contexts) for name, choice in choices.items()}

    def predict(self, predictions: Iterable[Prediction], request: Request) -> Iterator[Prediction]:
        names = chosen_names(request.choices, self.names, "The model")

        def answered(document: Document) -> Document:
            found, spans = self.on_mentions(document, names, request.card.language), []
            for number, span in enumerate(document.spans):
                kept = {name: value for name, value in span.attributes.items() if not spelled(name, names)}
                own = {name: as_stored(answers[number]) for name, answers in found.items() if answers[number]}
                spans.append(replace(span, attributes=kept | own))
            whole = {name: as_stored(answer) for name, answer in self.on_document(document, names).items()}
            return replace(document, spans=tuple(spans), answers={**document.answers, **whole})

        if not names:
            return iter(predictions)
        return (replace(so_far, document=answered(so_far.document)) for so_far in predictions)

    def save(self, folder: Path, *, shared: Path | None = None) -> None:
        for name, content in storage.files(self.learned, self.of_documents).items():
            (folder / name).write_bytes(content)

    @classmethod
    def load(cls, folder: Path, *, shared: Path | None = None, device: str | None = None) -> "ChoiceModel":
        return cls(*storage.read(folder))

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(storage.files(self.learned, self.of_documents).values())).hexdigest()


def as_stored(answer: Answer) -> str | list[str]:
    """As an annotation is read: one option is not wrapped in a list."""
    return answer[0] if len(answer) == 1 else list(answer)


def chosen_names(typed: Iterable[str], known: Collection[str], owner: str) -> list[str]:
    """The choices that a user asks for, by their names or as "all"."""
    chosen: list[str] = []
    for name in typed:
        if own := spelled(name, known):
            chosen.append(own)
        elif name.casefold() == "all":
            chosen += known
        else:
            raise UserError(f"{owner} has no choice {name!r}. It has: {', '.join(known) or 'none'}.")
    return list(dict.fromkeys(chosen))
