"""What every kind of annotation says about itself."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.edits.carrying import carried
from backend.loop.edits.spans import Edit
from backend.loop.layers.opinions import by_place, marked, place_of
from backend.loop.layers.parts import (
    Change,
    Figure,
    Measures,
    Option,
    Poll,
    Precedent,
    Published,
    Reading,
    Section,
    Tally,
)
from corpora import Document
from corpora.scoring import Counts, LabelScores


class Layer(ABC):
    """A layer reads a document as values under keys, and writes them back. All else has a default.

    The defaults take a key for a tuple that ends in the name of its group, as a label is, and that starts with the
    place of its span if it has one. They take a value for a tuple of strings.
    """

    # The layer's name in JSON and in stored decisions, one of its marks, and what those are grouped by.
    name: str
    unit: str
    grouped_by: str
    # What can become of a suggested mark, and a sentence that explains it, and what the shares are of.
    kinds: tuple[str, ...] = ("accepted", "changed", "removed", "added")
    explanation = "Added is a share of what was submitted, and the others are shares of what was suggested."
    whole = "Suggested"
    # The headings of its table of differences. A layer that has none is shown and counted with another.
    headings: tuple[str, ...] = ()

    @abstractmethod
    def values(self, document: Document) -> Mapping[Any, Any]: ...

    @abstractmethod
    def write(self, gold: Document, poll: Poll) -> Document: ...

    # How it is compared and voted on

    def read(self, opinions: Sequence[Revision]) -> Sequence[Reading]:
        return [Reading(document, self.values(document)) for document in map(marked, opinions)]

    def recall(
        self, past: Precedent, now: Mapping[Any, Reading]
    ) -> tuple[Sequence[Reading], Reading, set[Any]]:
        """What each curator had said and the lead decided, and the keys that the decision does not reach."""
        decided, renames = {}, past.decision.renames
        for *key, value in past.decision.verdicts.get(self.name, ()):
            if len(key) > 1:
                spans = past.kept.get((key[0], key[1], renames.get(key[2], key[2])), ())
                key[:3] = place_of(spans[0]) if spans else key[:3]
            decided[tuple(key)] = tuple(value) if value else None
        unweighed = {key for reading in now.values() for key in reading.values if key not in decided}
        return self.read_then(past), Reading(Document(""), decided), unweighed

    def read_then(self, past: Precedent) -> Sequence[Reading]:
        """The annotations that the lead saw, at their places in the present text."""
        moved = (replace(d, spans=tuple(carried(d.spans, d.text, past.text))) for d in map(marked, past.seen))
        return self.read([replace(seen, document=d) for seen, d in zip(past.seen, moved, strict=True)])

    def are_rivals(self, one: Any, other: Any, readings: Sequence[Reading]) -> bool:
        """Whether two keys are two readings of one thing, which are open together and cannot both be kept."""
        return False

    def stranded(self, gold: Document, poll: Poll, places: Collection[Any]) -> set[Any]:
        """The keys that won, and that the gold lacks since it has lost a span at one of these places."""
        written = self.values(gold)
        return {key for key, won in poll.values.items() if won and key not in written and key[:3] in places}

    def options(
        self, said: Mapping[int, Reading], gold: Reading, differing: Collection[Any], decided: Collection[Any]
    ) -> Iterator[Option]:
        """Where the revisions differ from each other, or from what the lead has `decided`."""
        readings = [*said.values(), gold]
        for key in sorted(
            {key for reading in readings for key in reading.values},
            key=lambda key: (len(self.fields(key)), key),
        ):
            votes = {revision: own.values.get(key) for revision, own in said.items() if own.has_say(key)}
            in_gold = gold.values.get(key)
            if key in differing or (key in decided and set(votes.values()) != {in_gold}):
                for value in sorted(filter(None, {*votes.values(), in_gold})):
                    source = next(reading for reading in readings if reading.values.get(key) == value)
                    by = tuple(revision for revision in votes if votes[revision] == value)
                    if option := self.option(key, value, source):
                        yield replace(option, marked_by=by, voters=tuple(votes), in_gold=value == in_gold)

    def fields(self, key: Any) -> tuple[Any, ...]:
        """A key as a stored decision has it."""
        return tuple(key)

    def option(self, key: Any, value: Any, source: Reading) -> Option | None:
        span = by_place([source.document])[key[:3]][0] if len(key) > 1 else None
        words = source.document.text[span.start : span.end] if span else "The whole document"
        facts = {"start": span.start, "end": span.end, "mention": words, "label": span.label} if span else {}
        facts |= {"name": key[-1], "value": value}
        return Option(key, value, words, key[-1], [("", part) for part in value], facts, span)

    def check(self, option: Option, gold: Document) -> None:  # noqa: B027
        """Raise UserError if the lead cannot keep the option with the spans that `gold` has."""

    def shown(self, document: Document) -> object:
        """All that a curator sees of it in a suggestion."""
        return list(self.values(document).items())

    # How it is scored

    def size(self, document: Document) -> int:
        return len(self.values(document))

    def changes(self, seen: Suggestion, revision: Revision, spans: Sequence[Edit]) -> Iterable[Change]:
        """What a curator did with each mark, given what they did with the `spans`."""
        old, new = self.values(seen.document(marked(revision).text)), self.values(marked(revision))
        for key in {**old, **new}:
            kept = "accepted" if old.get(key) == new.get(key) else "changed"
            yield Change(key[-1], "added" if key not in old else kept if key in new else "removed")

    def progress_json(self, tally: Tally) -> dict[str, Any]:
        return {self.name: asdict(tally)}

    def headlines(self, tally: Tally) -> list[Figure]:
        note = f"of {tally.suggested:,} suggested; {tally.counts['added']:,} added"
        return [Figure(f"{self.name.capitalize()} accepted", tally.shares["accepted"], note)]

    def work(self, pairs: Sequence[tuple[Document, Document]]) -> tuple[int, dict[str, Any]]:
        """The errors that are left to mend, given each gold document with its suggestion, and their figures."""
        counts = Counts()
        for gold, shown in pairs:
            found = self.values(shown)
            for key, value in self.values(gold).items():
                counts += Counts(1) if found.get(key) == value else Counts(0, key in found, 1)
        return counts.fp + counts.fn, {} if counts == Counts() else {self.name: counts.to_json()}

    def versus(self, new: Mapping[str, Any], old: Mapping[str, Any]) -> str:
        """Two models' figures from `work`, in a sentence."""
        f1 = [f"{100 * own[self.name]['f1']:.1f}" for own in (new, old) if self.name in own]
        return f"{self.name.capitalize()} have F1 {' against '.join(f1)}." if len(f1) == 2 else ""

    def agree(self, pairs: Sequence[tuple[Revision, Revision]]) -> Measures:
        """On the spans that both marked: `tp` where they say the same, `fp` where not, and `fn` where one abstains."""
        found: dict[str, Counts] = defaultdict(Counts)
        for pair in pairs:
            (one, other), holders = (self.values(marked(own)) for own in pair), by_place(map(marked, pair))
            for key in {**one, **other}:
                given = list(filter(None, (one.get(key), other.get(key))))
                if given and (len(key) == 1 or len(holders[key[:3]]) == 2):
                    found[key[-1]] += (
                        Counts(0, 0, 1)
                        if len(given) == 1
                        else Counts(1)
                        if given[0] == given[1]
                        else Counts(0, 1)
                    )
        return {self.name: LabelScores(dict(found))} if found else {}

    def agreement_json(self, measures: Measures) -> dict[str, Any]:
        return {self.name: accuracy(measures.get(self.name))} if measures else {}

    def figures(self, measures: Measures) -> list[Figure]:
        found = accuracy(measures.get(self.name))
        note = f"Given by both: {found['total']:,}; by only one: {found['missing']:,}"
        return [
            Figure("Given by both", found["total"]),
            Figure("By only one", found["missing"]),
            Figure(f"Same {self.unit}", found["accuracy"], note, "%"),
        ]

    def agreement_words(self, measures: Measures) -> str:
        found = accuracy(measures.get(self.name))
        same = f"they gave the same one in {found['correct']:,} of {found['total']:,}."
        return f"Where two curators both gave a {self.unit}, {same}" if found["total"] else ""

    # How it is described in a datasheet

    def describe(self, corpus: Published) -> tuple[dict[str, Any], Section | None]:
        """Its facts in JSON, and in words."""
        given = Counter(
            (key[-1], ", ".join(value)) for d in corpus.documents for key, value in self.values(d).items()
        )
        rows = [(name, value, count) for (name, value), count in sorted(given.items())]
        facts = {self.name: [dict(zip(("name", "value", "count"), row, strict=True)) for row in rows]}
        return (
            (facts, Section(self.name.capitalize(), [], ("Name", "Value", "Count"), rows))
            if rows
            else ({}, None)
        )


def accuracy(scores: LabelScores | None) -> dict[str, Any]:
    """What the default `agree` counted."""
    counts = scores.micro if scores else Counts()
    total = counts.tp + counts.fp
    return {
        "accuracy": counts.tp / total if total else None,
        "correct": counts.tp,
        "total": total,
        "missing": counts.fn,
    }
