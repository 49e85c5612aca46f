"""A simple model of what people decided. It knows no offsets, revisions or webhooks, and imports no product code.

Every text has the same three mentions. A *reading* of a task says what each of them is marked as, if anything.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Mark(NamedTuple):
    words: str
    label: str
    concept: str = ""

    @property
    def span(self):
        return self.words, self.label


TEXT = "He had severe asthma, then gout and a rash in week {}."
# The ways in which each mention can be marked. An edit of the text may turn the rash into an itch.
MENTIONS = (
    (("asthma", "Disease"), ("severe asthma", "Disease")),
    (("gout", "Disease"), ("gout", "Chemical")),
    (("rash", "Disease"), ("itch", "Disease")),
)


def reading_of(marks):
    by_span = {mark.span: mark for mark in marks}
    return tuple(next((by_span[span] for span in ways if span in by_span), None) for ways in MENTIONS)


@dataclass
class Annotation:
    curator: int
    reading: tuple
    created: int
    saved: int
    # The text when it was last saved.
    text: str


@dataclass
class Decision:
    """What the lead saw of each curator, in which annotations, and what they decided."""

    seen: dict
    annotations: set
    reading: tuple
    # By mend and annotation: its curator, and a mention's number with its marks before and after.
    mends: dict = field(default_factory=dict)

    def following_mends(self):
        seen, reading = dict(self.seen), self.reading
        for curator, changes in self.mends.values():
            for number, old, new in changes:
                seen[curator], reading = (mended(own, number, old, new) for own in (seen[curator], reading))
        return replace(self, seen=seen, reading=reading)


def mended(reading, number, old, new):
    return (*reading[:number], new, *reading[number + 1 :]) if reading[number] == old else reading


@dataclass
class DecidedTask:
    text: str
    annotations: dict = field(default_factory=dict)
    decision: Decision | None = None

    @property
    def has_two_by_one_curator(self):
        return len({annotation.curator for annotation in self.annotations.values()}) < len(self.annotations)

    @property
    def has_work_on_an_older_text(self):
        return any(annotation.text != self.text for annotation in self.annotations.values())

    @property
    def has_marks_on_lost_words(self):
        return any(m and m.words not in self.text for a in self.annotations.values() for m in a.reading)

    def gold(self, rule):
        """The marks that the export should have, and whether anything is left for the lead."""
        outcomes = [self._mention(number, rule) for number in range(len(MENTIONS))]
        return {mark for mark, _ in outcomes if mark}, any(is_open for _, is_open in outcomes)

    def _mention(self, number, rule):
        marks = {curator: reading[number] for curator, reading in self._readings(rule).items()}
        differ = len({m and m.span for m in marks.values()}) > 1 or len(_concepts(marks.values())) > 1
        decision = self.decision and self.decision.following_mends()
        if decision is None or decision.annotations.isdisjoint(self.annotations):
            return _by_rule(list(marks.values()), rule), differ
        decided = self._if_in_text(decision.reading[number])
        seen = {curator: self._if_in_text(reading[number]) for curator, reading in decision.seen.items()}
        redrawn, relinked = False, set()
        for curator, mark in marks.items():
            own = seen.get(curator)
            weighed = [decided, *([own] if curator in seen else seen.values())]
            spans = {other and other.span for other in weighed}
            redrawn |= (mark and mark.span) not in spans and (mark is not None or len(spans) == 1)
            cleared = mark and own and own.span == mark.span and own.concept
            if mark and mark not in weighed and (mark.concept or cleared):
                relinked.add(mark.span)
        if redrawn:
            return _by_rule(list(marks.values()), rule), differ
        if decided and decided.span in relinked:
            decided = _linked(decided.span, marks.values(), rule)
        return decided, differ and bool(relinked)

    def _readings(self, rule):
        """Each curator's last saved reading, with the curator whom the rule prefers first."""
        by_saving = sorted(self.annotations.values(), key=lambda annotation: annotation.saved)
        last = {annotation.curator: annotation.reading for annotation in by_saving}
        order = sorted(by_saving, key=lambda a: a.created) if rule == "first" else reversed(by_saving)
        return {annotation.curator: last[annotation.curator] for annotation in order}

    def _if_in_text(self, mark):
        return mark if mark and mark.words in self.text else None


def _concepts(marks):
    return {mark.concept for mark in marks if mark and mark.concept}


def _winner(votes, rule):
    if rule in ("latest", "first"):
        return votes[0] if votes else None
    needed = len(votes) if rule == "agreed" else len(votes) // 2 + 1
    return next((vote for vote in votes if votes.count(vote) >= needed), None)


def _by_rule(marks, rule):
    span = _winner([mark and mark.span for mark in marks], rule)
    return span and _linked(span, marks, rule)


def _linked(span, marks, rule):
    given = [mark.concept for mark in marks if mark and mark.span == span and mark.concept]
    return Mark(*span, _winner(given, rule) or "")
