"""One simulated project, round by round: serve, correct, learn, retrain, and put the candidate to the gate."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Protocol

from backend.domain.clock import now
from backend.domain.project_settings import ProjectSettings
from backend.domain.projects import Label
from backend.domain.tasks import CachedPrediction
from backend.loop.corrections.edits import compare
from backend.loop.corrections.gold import is_held_out
from backend.loop.labels import relabelled
from backend.loop.memory.lessons import draw_lessons
from backend.loop.memory.term_memory import Memory
from backend.loop.pool.ranking import sketch
from backend.loop.suggesters.pipeline import Policy, rank, read, suggest
from backend.loop.training import gate
from backend.loop.versions.models import Served
from backend.simulation.curves import Curve, Point
from corpora import Document, Span, score
from corpora.document import text_hash
from corpora.progress import Progress, silent

if TYPE_CHECKING:
    from model import Tagger


class Trainer(Protocol):
    def __call__(self, corrections: Sequence[Document], parent: "Tagger | None", seed: int) -> "Tagger": ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Scenario:
    """What the runs of a simulation share. The curator reads the `pool`, and never the `scored` splits.

    A round has `settings.retrain_after` documents, or `growth` times those read so far if that is more.
    """

    pool: Sequence[Document]
    scored: Mapping[str, Sequence[Document]]
    labels: Sequence[str]
    settings: ProjectSettings
    start: "Tagger | None"
    train: Trainer
    growth: float


def run_all(
    scenario: Scenario,
    strategies: Sequence[str],
    seeds: Sequence[int],
    *,
    limit: int | None = None,
    progress: Progress = silent,
) -> list[Curve]:
    curves = []
    total = min(limit or len(scenario.pool), len(scenario.pool))
    for seed, strategy in product(dict.fromkeys(seeds), dict.fromkeys(strategies)):
        points = []
        for point in play(scenario, strategy, seed, total=total):
            points.append(point)
            progress(f"Simulating {strategy}, seed {seed}", point.documents, total)
        curves.append(Curve(strategy, seed, total == len(scenario.pool), tuple(points)))
    return curves


def round_sizes(total: int, *, first: int, growth: float) -> Iterator[int]:
    """A remainder of less than half a round joins the round before it."""
    done = 0
    while done < total:
        size = max(first, int(growth * done))
        size = total - done if total - done < 1.5 * size else size
        done += size
        yield size


def play(scenario: Scenario, strategy: str, seed: int, *, total: int) -> Iterator[Point]:
    """The point before any work, then one for each round, until `total` documents are read."""
    project = _Project(scenario, strategy, seed)
    yield project.point(None)
    for size in round_sizes(total, first=scenario.settings.retrain_after, growth=scenario.growth):
        for document, reading in project.queue(size):
            project.correct(document, reading)
        yield project.point(project.retrain())


class _Project:
    def __init__(self, scenario: Scenario, strategy: str, seed: int) -> None:
        self._scenario, self._seed = scenario, seed
        self._settings = scenario.settings.model_copy(update={"strategy": strategy})
        self._served = self._serve(scenario.start)
        pool = random.Random(seed).sample(list(scenario.pool), len(scenario.pool))
        self._waiting = dict(enumerate(pool))
        self._repeats = _count_repeats(pool)
        self._memory, self._gate_memory = Memory(), Memory()
        self._corrections: list[Document] = []
        self._held_out: list[Document] = []
        self._words = self._spans = self._edits = self._edits_without_memory = self._updates = 0

    def queue(self, size: int) -> Iterator[tuple[Document, CachedPrediction]]:
        """The next documents, each chosen once the one before it has been corrected."""
        policy = self._served.policy
        # A project's random order is fixed by its texts. Here the shuffle stands in, so that seeds differ.
        is_random = policy.settings.strategy == "random" or not policy.asked
        numbers = list(self._waiting)[: size if is_random else None]
        found = read([self._waiting[number] for number in numbers], self._served.tagger, policy)
        readings = {n: replace(r, repeats=self._repeats[n]) for n, r in zip(numbers, found, strict=True)}
        if not is_random:
            numbers.sort(key=lambda number: rank(self._waiting[number].text, readings[number], policy))
        for number in numbers[:size]:
            yield self._waiting.pop(number), readings[number]

    def correct(self, document: Document, reading: CachedPrediction) -> None:
        policy = self._served.policy
        shown = suggest(document.text, reading, policy, self._memory)
        self._words += len(document.text.split())
        self._spans += len(document.spans)
        self._edits += _count_edits(shown, document)
        self._edits_without_memory += _count_edits(
            suggest(document.text, reading, policy, Memory()), document
        )
        number = len(self._corrections) + len(self._held_out)
        lessons = draw_lessons(document, shown, annotation_id=number, made_at=now(), concepts_editable=False)
        self._memory.learn(lessons)
        if is_held_out(text_hash(document.text)):
            self._held_out.append(document)
        else:
            self._corrections.append(document)
            self._gate_memory.learn(lessons)

    def retrain(self) -> str | None:
        if not any(document.spans for document in self._corrections):
            return None
        # With no corpus linked, a full retraining starts over from the project's first model.
        full = self._served.tagger is None or 0 < self._settings.full_every <= self._updates
        self._updates = 0 if full else self._updates + 1
        heads = self._served.policy.heads
        corrections = [replace(relabelled(document, heads), split=None) for document in self._corrections]
        parent = self._scenario.start if full else self._served.tagger
        candidate = self._serve(self._scenario.train(corrections, parent, self._seed))
        found = gate.judge(
            self._served,
            candidate,
            held_out=self._held_out,
            corrections=self._corrections,
            memory=self._gate_memory,
        )
        if found.passed:
            self._served = candidate
        return "promoted" if found.passed else "rejected"

    def point(self, outcome: str | None) -> Point:
        f1, f1_without_memory = {}, {}
        for split, gold in self._scenario.scored.items():
            readings = list(read(gold, self._served.tagger, self._served.policy))
            f1[split] = self._f1(gold, readings, self._memory)
            f1_without_memory[split] = self._f1(gold, readings, Memory())
        return Point(
            documents=len(self._corrections) + len(self._held_out),
            words=self._words,
            spans=self._spans,
            edits=self._edits,
            edits_without_memory=self._edits_without_memory,
            f1=f1,
            f1_without_memory=f1_without_memory,
            outcome=outcome,
        )

    def _f1(self, gold: Sequence[Document], readings: Sequence[CachedPrediction], memory: Memory) -> float:
        numbered = [replace(document, id=str(number)) for number, document in enumerate(gold)]
        suggested = [
            replace(document, spans=suggest(document.text, reading, self._served.policy, memory))
            for document, reading in zip(numbered, readings, strict=True)
        ]
        return round(score(numbered, suggested).exact.micro.f1, 4)

    def _serve(self, tagger: "Tagger | None") -> Served:
        version, known = (tagger.card.id, tagger.labels) if tagger else ("", ())
        return Served(Policy.of(map(Label, self._scenario.labels), self._settings, version, known), tagger)


def _count_edits(shown: Sequence[Span], gold: Document) -> int:
    return sum(edit.kind != "accepted" for edit in compare(shown, gold.spans))


def _count_repeats(pool: Sequence[Document]) -> list[int]:
    """For each document, how many earlier ones have nearly the same text."""
    holders: dict[int, set[int]] = {}
    counts = []
    for number, document in enumerate(pool):
        shared = [holders.setdefault(band, set()) for band in sketch(document.text)]
        counts.append(len(set().union(*shared)))
        for earlier in shared:
            earlier.add(number)
    return counts
