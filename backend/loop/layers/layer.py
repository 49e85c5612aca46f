"""What every kind of annotation says about itself."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from backend.domain.mends import Patch
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.edits.carrying import carried
from backend.loop.edits.spans import Change, Edit
from backend.loop.layers.figures import Figure, Json, Measures, Published, Section, Tally
from backend.loop.layers.opinions import by_place, marked, place_of
from backend.loop.layers.polls import Option, Poll, Precedent, Reading, Recalled
from corpora import Document, Span
from corpora.scoring import Counts

Keys = Collection[Any]


class Layer(ABC):
    """A layer reads a document as values under keys, and writes them back. All else has a default.

    The defaults take a key for a tuple that ends in the name of its group, and that starts with the place of its
    span if it has one. They take a value for a tuple of strings.
    """

    # The layer's name in JSON and in stored decisions, one of its marks, and what those are grouped by.
    name: str
    unit: str
    grouped_by: str
    # The headings of its table of differences. A layer that has none is shown and counted with another.
    headings: tuple[str, ...] = ()
    # What can become of a suggested mark, what the shares of those are taken of, and that in words.
    kinds: tuple[str, ...] = ("accepted", "changed", "removed", "added")
    whole = "Suggested"
    explanation = "Added is a share of what was submitted, and the others are shares of what was suggested."

    @abstractmethod
    def values(self, document: Document) -> Mapping[Any, Any]: ...

    @abstractmethod
    def write(self, gold: Document, poll: Poll) -> Document: ...

    def read(self, opinions: Sequence[Revision]) -> Sequence[Reading]:
        return [Reading(document, self.values(document)) for document in map(marked, opinions)]

    def fields(self, key: Any) -> tuple[Any, ...]:
        """A key as a stored decision has it."""
        return tuple(key)

    def recall(self, past: Precedent, now: Mapping[Any, Reading]) -> Recalled:
        """`now` is by curator."""
        decided, renames = {}, past.decision.renames
        for *key, value in past.decision.verdicts.get(self.name, ()):
            if len(key) > 1 and (spans := past.kept.get((key[0], key[1], renames.get(key[2], key[2])))):
                key[:3] = place_of(spans[0])
            decided[tuple(key)] = tuple(value) if value else None
        unweighed = {key for reading in now.values() for key in reading.values if key not in decided}
        return self.read_then(past), Reading(past.document, decided), unweighed

    def read_then(self, past: Precedent) -> Sequence[Reading]:
        """The annotations that the lead saw, at their places in the present text."""
        text, seen = past.document.text, map(marked, past.seen)
        moved = (
            replace(document, spans=tuple(carried(document.spans, document.text, text))) for document in seen
        )
        return self.read(
            [replace(r, document=document) for r, document in zip(past.seen, moved, strict=True)]
        )

    def mended(
        self,
        rows: Sequence[Sequence[Any]],
        seen: Sequence[Document],
        patches: Sequence[Patch],
        successors: Callable[[Any], Collection[Any]],
    ) -> Sequence[Sequence[Any]]:
        """A decision's rows after a mend of the documents that were `seen`. A value that the mend set is decided.

        `successors` gives the pairs of entities that a pair has become.
        """
        moves, settled = {}, set[Any]()
        for old, new in ((old, new) for old, new in patches if old and new):
            moves[place_of(old)] = place_of(new)
            then, now = (
                self.values(Document("", spans=(span,))) for span in (old, replace(new, label=old.label))
            )
            settled.update(key for key in now if now[key] != then.get(key))
        kept = (row for row in rows if tuple(row[:-1]) not in settled)
        return [[*moves.get(tuple(row[:3]), row[:3]), *row[3:]] if len(row) > 4 else row for row in kept]

    def are_rivals(self, one: Any, other: Any, readings: Sequence[Reading]) -> bool:
        """Whether two keys are two readings of one thing, which are open together and cannot both be kept."""
        return False

    def stranded(self, gold: Document, poll: Poll, places: Keys) -> set[Any]:
        """The keys that won, and that the gold lacks since it has lost a span at one of these places."""
        return {key for key, won in poll.values.items() if won and key[:3] in places} - set(self.values(gold))

    def options(
        self, said: Mapping[int, Reading], gold: Reading, differing: Keys, decided: Keys
    ) -> Iterator[Option]:
        """Where the revisions differ from each other, or from what the lead has `decided`."""
        readings = [*said.values(), gold]
        keys = {key for reading in readings for key in reading.values}
        for key in sorted(keys, key=lambda key: (len(self.fields(key)), key)):
            votes = {revision: own.values.get(key) for revision, own in said.items() if own.has_say(key)}
            in_gold = gold.values.get(key)
            if key in differing or (key in decided and set(votes.values()) != {in_gold}):
                for value in sorted(filter(None, {*votes.values(), in_gold})):
                    source = next(reading for reading in readings if reading.values.get(key) == value)
                    by = [revision for revision in votes if votes[revision] == value]
                    if option := self.option(key, value, source):
                        yield replace(option, marked_by=by, voters=votes, in_gold=value == in_gold)

    def option(self, key: Any, value: Any, source: Reading) -> Option | None:
        span = by_place([source.document])[key[:3]][0] if len(key) > 1 else None
        facts = (mention(span, source.document) if span else {}) | {"name": key[-1], "value": value}
        words = facts.get("mention", "The whole document")
        return Option(key, value, words, key[-1], [("", part) for part in value], facts, span)

    def check(self, option: Option, gold: Document) -> None:  # noqa: B027
        """Raise UserError if the lead cannot keep the option with the spans that `gold` has."""

    def shown(self, document: Document) -> object:
        """All that a curator sees of it in a suggestion."""
        return list(self.values(document).items())

    def size(self, document: Document) -> int:
        return len(self.values(document))

    def changes(self, seen: Suggestion, revision: Revision, spans: Sequence[Edit]) -> Iterable[Change]:
        """What a curator did with each mark, given what they did with the `spans`."""
        old, new = self.values(seen.document(marked(revision).text)), self.values(marked(revision))
        for key in {**old, **new}:
            kept = "accepted" if old.get(key) == new.get(key) else "changed"
            yield Change(key[-1], "added" if key not in old else kept if key in new else "removed")

    def progress_json(self, tally: Tally) -> Json:
        return {self.name: tally._asdict()}

    def headlines(self, tally: Tally) -> list[Figure]:
        note = f"of {tally.suggested:,} suggested; {tally.counts['added']:,} added"
        return [Figure(f"{self.name.capitalize()} accepted", tally.shares["accepted"], note)]

    def score(self, pairs: Sequence[tuple[Document, Document]]) -> Counts | None:
        """Of each gold document's suggestion, or None if the gold says nothing under this layer."""
        values = ((self.values(gold), self.values(shown)) for gold, shown in pairs)
        each = [
            Counts(1) if got.get(k) == v else Counts(0, k in got, 1)
            for own, got in values
            for k, v in own.items()
        ]
        return sum(each, Counts()) if each else None

    def work(self, pairs: Sequence[tuple[Document, Document]]) -> tuple[int, Json]:
        """The errors that those suggestions leave to mend, and their figures."""
        counts = self.score(pairs)
        return (counts.fp + counts.fn, {self.name: counts.to_json()}) if counts else (0, {})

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
                    found[key[-1]] += Counts(given[1:].count(given[0]), len(set(given)) - 1, 2 - len(given))
        return {self.name: found} if found else {}

    def agreement_json(self, measures: Measures) -> Json:
        counts = sum(measures.get(self.name, {}).values(), Counts())
        total = counts.tp + counts.fp
        share = counts.tp / total if total else None
        return {self.name: {"accuracy": share, "correct": counts.tp, "total": total, "missing": counts.fn}}

    def figures(self, totals: Mapping[str, Counts]) -> list[Figure]:
        """Of agreement, from the sum of each of the layer's measures."""
        counts = totals[self.name]
        both, note = counts.tp + counts.fp, f"Of the {counts.tp + counts.fp:,} that both gave"
        same = Figure(f"Same {self.unit}", counts.precision if both else None, note, "%")
        return [Figure("Given by both", both), Figure("By only one", counts.fn), same]

    def agreement_words(self, totals: Mapping[str, Counts]) -> str:
        same, both = totals[self.name].tp, totals[self.name].tp + totals[self.name].fp
        return f"Where two curators both gave a {self.unit}, it was the same in {same:,} of {both:,}." * (
            both > 0
        )

    def describe(self, corpus: Published) -> tuple[Json, Section]:
        """Its facts for a datasheet, in JSON and in words."""
        given = Counter((k[-1], ", ".join(v)) for d in corpus.documents for k, v in self.values(d).items())
        rows = [(name, value, count) for (name, value), count in sorted(given.items())]
        facts = [{"name": name, "value": value, "count": count} for name, value, count in rows]
        return {self.name: facts}, Section(self.name.capitalize(), [], ("Name", "Value", "Count"), rows)


def mention(span: Span, document: Document) -> Json:
    words = document.text[span.start : span.end]
    return {"start": span.start, "end": span.end, "mention": words, "label": span.label}
