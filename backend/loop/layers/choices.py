"""The layer of choices: a mention's attributes, and the answers about a whole document."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.edits.spans import Change, Edit
from backend.loop.layers.layer import Layer
from backend.loop.layers.opinions import by_place, marked, place_of
from backend.loop.layers.polls import Poll
from corpora import Document
from corpora.concepts import EXPRESSION
from corpora.scoring import Counts


class Choices(Layer):
    """A key is a choice's name, after the place of its mention. The other attributes and answers are notes."""

    name, unit, grouped_by = "choices", "choice", "choice"
    headings = "About", "Choice", "Answer", "Chosen by"

    def values(self, document: Document) -> dict[Any, Any]:
        owners = [((), document.answers), *((place_of(span), span.attributes) for span in document.spans)]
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

        def settled(place: Any, own: Mapping[str, Any], *others: Mapping[str, Any]) -> dict[str, Any]:
            merged = {**own, **_commonest(others), **won.get(place, {})}
            return {name: answer for name, answer in merged.items() if answer is not None}

        spans = []
        for span in gold.spans:
            notes = (own.attributes for own in holders.get(place_of(span), ()))
            spans.append(replace(span, attributes=settled(place_of(span), span.attributes, *notes)))
        answers = settled((), gold.answers, *(document.answers for document in documents if poll.voted))
        return replace(gold, spans=tuple(spans), answers=answers)

    def changes(self, seen: Suggestion, revision: Revision, spans: Sequence[Edit]) -> Iterator[Change]:
        """A mention that was removed, added or moved is one edit of a span, whatever its choices."""
        submitted = marked(revision)
        for name, old, new in self._compared(seen.document(submitted.text), submitted):
            yield Change(
                name,
                "accepted" if old == new else "changed" if old and new else "added" if new else "removed",
            )

    def score(self, pairs: Sequence[tuple[Document, Document]]) -> Counts | None:
        """A document with no answer to a choice may be older than it, and says nothing against a suggestion."""
        each = []
        for gold, shown in pairs:
            asked = {key[-1] for key in self.values(gold)}
            compared = (one for one in self._compared(shown, gold) if one[0] in asked)
            each += [Counts(1) if got == own else Counts(0, bool(got), bool(own)) for _, got, own in compared]
        return sum(each, Counts()) if each else None

    def _compared(self, shown: Document, submitted: Document) -> Iterator[tuple[str, Any, Any]]:
        """Each choice's name with its two answers, for the document and for the mentions that both have."""
        old, new = self.values(replace(shown, choices=submitted.choices)), self.values(submitted)
        shared = {(), *by_place([shown]).keys() & by_place([submitted]).keys()}
        return ((key[-1], old.get(key), new.get(key)) for key in {**old, **new} if key[:-1] in shared)


def _commonest(notes: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """For each name, what was given most often, or else first."""
    given: dict[str, list[Any]] = {}
    for name, note in (item for own in notes for item in own.items() if item[0] != EXPRESSION):
        given.setdefault(name, []).append(note)
    return {name: max(own, key=own.count) for name, own in given.items()}
