"""Simulated runs: a curator corrects a round of tasks, the project retrains, and the result is measured."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from backend.domain.learning.runs import TrainingOptions
from backend.domain.project_settings import AUTO, ProjectSettings
from backend.loop.memory.term_memory import TermMemory
from backend.loop.suggesters.pipeline import Pipeline
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.training.due import LATEST, corrections_due
from backend.loop.training.effort import effort
from backend.loop.training.retraining import retrain
from backend.loop.versions.decisions import count_choices
from backend.simulation.curator import SimulatedCurator, unannotated
from backend.simulation.curves import SCORES, TOTALS, RoundResult, SimulatedRun
from backend.simulation.scenario import Scenario
from backend.simulation.throwaway import new_project, throwaway_store
from corpora import Document, score
from corpora.progress import Progress, silent


def run_all(
    scenario: Scenario,
    strategies: Sequence[str],
    seeds: Sequence[int],
    *,
    limit: int | None = None,
    progress: Progress = silent,
) -> list[SimulatedRun]:
    runs = []
    total = min(limit or len(scenario.pool), len(scenario.pool))
    with throwaway_store(scenario) as store:
        service = SuggestionService(store)
        for seed, strategy in product(dict.fromkeys(seeds), dict.fromkeys(strategies)):
            points = []
            for point in play(service, scenario, strategy, seed, total=total):
                points.append(point)
                progress(f"Simulating {strategy}, seed {seed}", point.documents, total)
            runs.append(SimulatedRun(strategy, seed, total == len(scenario.pool), tuple(points)))
    return runs


def round_sizes(total: int, settings: ProjectSettings, *, growth: float) -> Iterator[int]:
    """A remainder of less than half a round joins the round before it."""
    done = 0
    while done < total:
        size = corrections_due(settings, done)
        if settings.retrain_after != AUTO or size == LATEST:
            size = max(size, int(growth * done))
        size = total - done if total - done < 1.5 * size else size
        done += size
        yield size


def play(
    service: SuggestionService, scenario: Scenario, strategy: str, seed: int, *, total: int
) -> Iterator[RoundResult]:
    """In a new project: the state before any work, then after each round, until `total` documents are read."""
    project = new_project(service.store, scenario, strategy)
    pool = random.Random(seed).sample(list(scenario.pool), len(scenario.pool))
    curator = SimulatedCurator(service, project, pool)

    def result(outcome: str | None, read: tuple[str, ...] = ()) -> RoundResult:
        pipeline = service.pipeline(project)
        scores = {split: _score(pipeline, curator.answers(gold)) for split, gold in scenario.scored.items()}
        figures: dict[str, Any] = {name: curator.totals[name] for name in TOTALS}
        for name in SCORES:
            figures[name] = {split: found[name] for split, found in scores.items() if name in found}
        return RoundResult(**figures, outcome=outcome, read=read)

    yield result(None)
    for size in round_sizes(total, scenario.settings, growth=scenario.growth):
        read = curator.correct_next(size)
        with service.store.read() as session:
            choices = count_choices(session, project.id)
        trained = retrain(service.models, project, TrainingOptions(seed=seed), choices_before=choices)
        yield result(trained.outcome if trained.version else None, read)


def _score(pipeline: Pipeline, gold: Sequence[Document]) -> dict[str, Any]:
    """The `SCORES` that this split has. With term memory and without, the network runs only once."""
    gold = [replace(document, id=str(number)) for number, document in enumerate(gold)]
    tasks = list(map(unannotated, gold))
    cached, forgetful = list(pipeline.start(tasks)), replace(pipeline, memory=TermMemory())
    suggested = list(map(pipeline.finish, tasks, cached))
    found, unaided = (score(gold, side) for side in (suggested, map(forgetful.finish, tasks, cached)))
    scores = {
        "f1": round(found.exact.micro.f1, 4),
        "f1_by_label": {label: round(counts.f1, 4) for label, counts in found.exact.labels.items()},
        "f1_without_memory": round(unaided.exact.micro.f1, 4),
    }
    if (concepts := Counter(effort(gold, suggested).figures["concepts"])).total():
        scores["right_ids"] = round(concepts["accepted"] / concepts.total(), 4)
    if found.relations:
        scores["pair_f1"] = round(found.relations.pairs.micro.f1, 4)
        scores["relation_f1"] = round(found.relations.typed.micro.f1, 4)
    return scores
