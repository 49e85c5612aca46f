"""Making one document of several curators' annotations, by the lead's decision and the project's gold rule."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from backend.domain.project_settings import GoldRule
from backend.domain.revisions import Revision
from backend.loop.gold.decisions import newly_said, with_rivals
from backend.loop.layers import LAYERS
from backend.loop.layers.opinions import labels_of, marked, voter
from backend.loop.layers.polls import Poll, Precedent, Reading
from corpora import Document


@dataclass(frozen=True, slots=True)
class Ballot:
    """The curators' annotations in order of precedence. The first `truths` of them are marked as ground truth."""

    opinions: tuple[Revision, ...]
    truths: int
    rule: GoldRule

    @classmethod
    def of(cls, opinions: Sequence[Revision], rule: GoldRule, *, reviewed: Sequence[Revision]) -> Self:
        """`reviewed` also has the annotations that a curator's later ones have replaced."""
        ranked = list(reversed(opinions))
        if rule == "first":
            arrivals = [voter(revision) for revision in _in_order_of_creation(reviewed)]
            ranked.sort(key=lambda opinion: arrivals.index(voter(opinion)))
        truths = [opinion for opinion in reversed(opinions) if opinion.ground_truth]
        return cls((*truths, *(opinion for opinion in ranked if not opinion.ground_truth)), len(truths), rule)

    def merge(self, past: Precedent | None) -> tuple[Document, set[Any], set[Any], set[Any]]:
        """A decision holds wherever no curator has since done something new. Elsewhere the rule does.

        Give the gold, and the keys of all layers on which curators differ, the lead decided, and work has moved on.
        """
        gold, voted = marked(self.opinions[0]), self.rule in ("majority", "agreed") and not self.truths
        labels = {label for opinion in self.opinions for label in labels_of(marked(opinion))}
        led = not (voted or past) and labels <= set(labels_of(gold))
        differing, decided, reopened = set[Any](), set[Any](), set[Any]()
        for layer in LAYERS:
            readings, earlier = layer.read(self.opinions), list[Reading]()
            keys = dict.fromkeys(key for reading in readings for key in reading.values)
            differing.update(k for k in keys if len({r.values.get(k) for r in readings if r.has_say(k)}) > 1)
            values = {key: self.winner(readings, key) for key in keys}
            if past:
                now = dict(zip(map(voter, self.opinions), readings, strict=True))
                then, verdicts, unweighed = layer.recall(past, now)
                new = newly_said(now, dict(zip(map(voter, past.seen), then, strict=True)), verdicts)
                reopened |= with_rivals(layer, new, [verdicts, *readings]) | unweighed
                decided.update(verdicts.values)
                earlier = [*then, verdicts]
                standing = {**verdicts.values, **{key: verdicts.values.get(key) for key in keys}}
                values = {key: values.get(key) if key in reopened else own for key, own in standing.items()}
            poll = Poll(values, readings, earlier, led, voted)
            gold = layer.write(gold, poll)
            # What went with a span that is open again is in question with it.
            if (places := differing & reopened) and (stranded := layer.stranded(gold, poll, places)):
                differing, reopened = differing | stranded, reopened | stranded
        return gold, differing, decided, reopened

    def winner(self, readings: Sequence[Reading], key: Any) -> Any:
        """Each key is decided among the curators who have a say on it."""
        voters = [reading for reading in readings if reading.has_say(key)]
        is_known = any(key in truth.values or truth.has_say(key) for truth in readings[: self.truths])
        if not voters or is_known or self.rule in ("latest", "first"):
            return voters[0].values.get(key) if voters else None
        voters = [reading for reading in voters if key not in reading.derived] or voters
        value, votes = Counter(reading.values.get(key) for reading in voters).most_common(1)[0]
        return value if (votes == len(voters) if self.rule == "agreed" else 2 * votes > len(voters)) else None


def _in_order_of_creation(revisions: Sequence[Revision]) -> list[Revision]:
    """Where a creation time was not stored, Label Studio's ids tell: it gives them out in order."""
    timed = all(revision.created_at for revision in revisions)
    return sorted(revisions, key=lambda r: (r.created_at if timed else None, r.annotation_id))
