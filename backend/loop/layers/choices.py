"""The layer of choices: a mention's attributes, and the answers about a whole document."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from backend.loop.layers.layer import Layer
from backend.loop.layers.opinions import by_place, place_of
from backend.loop.layers.parts import Poll
from corpora import Document
from corpora.concepts import EXPRESSION


class Choices(Layer):
    """A key is a choice's name, after the place of its mention. The other attributes and answers are notes."""

    name, unit, grouped_by = "choices", "choice", "choice"
    headings = "About", "Choice", "Answer", "Chosen by"

    def values(self, document: Document) -> dict[Any, Any]:
        owners = [
            ((), document.answers),
            *((place_of(s), s.attributes) for s in document.spans if s.attributes),
        ]
        return {
            (*place, name): tuple(sorted(map(str, answer))) if isinstance(answer, list) else (str(answer),)
            for place, answers in owners
            for name, answer in answers.items()
            if name != EXPRESSION and (document.choices is None or name in document.choices)
        }

    def write(self, gold: Document, poll: Poll) -> Document:
        """Nobody differs in a note: it is the first curator's, or under a vote the commonest."""
        documents = [reading.document for reading in poll.readings]
        holders = by_place(documents) if poll.voted else {}
        won: dict[Any, dict[str, Any]] = {}
        for key, value in poll.values.items():
            won.setdefault(key[:-1], {})[key[-1]] = value and (value[0] if len(value) == 1 else list(value))

        def settled(place: Any, *notes: Mapping[str, Any]) -> dict[str, Any]:
            merged = {name: answer for own in (*notes, won.get(place, {})) for name, answer in own.items()}
            return {name: answer for name, answer in merged.items() if answer is not None}

        spans = (
            replace(
                s,
                attributes=settled(
                    place_of(s), s.attributes, _commonest(o.attributes for o in holders.get(place_of(s), ()))
                ),
            )
            for s in gold.spans
        )
        notes = {} if poll.led else _commonest(document.answers for document in documents)
        return replace(
            gold, spans=tuple(spans), answers=settled((), notes, {} if poll.voted else gold.answers)
        )


def _commonest(notes: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """For each name, what was given most often, or else first."""
    given: dict[str, list[Any]] = {}
    for name, note in (item for own in notes for item in own.items() if item[0] != EXPRESSION):
        given.setdefault(name, []).append(note)
    return {name: max(own, key=own.count) for name, own in given.items()}
