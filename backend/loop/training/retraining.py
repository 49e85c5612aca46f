"""One training run of a project: what there is to learn, a candidate, the gate, and the record of it all."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from backend.domain.learning.runs import INTERRUPTED, RunKind, TrainingOptions, TrainingOutcome
from backend.domain.learning.versions import NO_MODEL, Decision
from backend.domain.projects import Project
from backend.loop.memory.teaching import memory_without
from backend.loop.projects import reload
from backend.loop.suggesters.pipeline import Pipeline, pipeline_for
from backend.loop.training import gate
from backend.loop.training.candidates import choose_parent, train_candidate
from backend.loop.training.due import inputs_changed, outlook, refusal
from backend.loop.training.effort import measure
from backend.loop.training.sources import LinkedSources, check_links, linked
from backend.loop.training.training_set import TrainingSet, training_set
from backend.loop.versions import lifecycle
from backend.loop.versions.decisions import count_choices, decide
from backend.loop.versions.lineage import model_labels, serving_version, training_sizes
from backend.loop.versions.models import Models
from backend.loop.versions.pruning import prune
from backend.store import Store, projects, tasks
from backend.store.training import registry, runs
from corpora import Document
from corpora.errors import UserError
from corpora.progress import Progress, silent


def retrain(
    models: Models,
    project: Project,
    options: TrainingOptions,
    *,
    choices_before: int,
    if_due: bool = False,
    progress: Progress = silent,
) -> TrainingOutcome:
    """The caller holds the project's lease, and took `count_choices` as it began. A failure is recorded and raised."""
    store = models.store
    project = reload(store, project.id)
    found = outlook(store, project)
    if if_due and found.cause is None:
        return TrainingOutcome("not-due", f"Nothing is due; {found.new_corrections} corrections are new.")
    kind = options.kind or ("full" if options.recipe or options.vectors else found.kind)
    if found.last_run and found.last_run.detail == INTERRUPTED:
        options = replace(options, again=True)
    with store.write() as session:
        clock = projects.get(session, project.id, lock=True).clock
        cause = found.cause if if_due and found.cause else "command"
        run_id = runs.start(session, project.id, kind=kind, cause=cause, clock=clock)
        projects.change(session, project.id, training_requested_at=None)
    try:
        return _run(models, project, run_id, kind, options, choices_before, progress)
    except BaseException as error:
        # Only our own messages are known to hold no document text.
        detail = (
            str(error) if isinstance(error, UserError | OSError) else f"Stopped by {type(error).__name__}."
        )
        with store.write() as session:
            runs.finish(session, run_id, "failed", detail)
        raise


def _run(
    models: Models,
    project: Project,
    run_id: int,
    kind: RunKind,
    options: TrainingOptions,
    choices_before: int,
    progress: Progress,
) -> TrainingOutcome:
    store, serving = models.store, models.serve(project).version
    check_links(store, project.settings)
    with store.read() as session:
        known = model_labels(session, serving)
    sources = linked(store, project, known)
    gold, changed = training_set(store, project, sources), inputs_changed(store, project, sources)
    idle = refusal(project) or _nothing_to_learn(gold, sources, kind, serving)
    if not (idle or changed or options.insist):
        idle = _nothing_new(store, project, gold)
    if idle:
        with store.write() as session:
            runs.finish(session, run_id, "not-due", idle)
        return TrainingOutcome("not-due", idle)
    parent = choose_parent(store, project, kind, serving, sources, options)
    tagger = train_candidate(models, project, parent, sources, gold, options, progress)
    progress("Checking the candidate", 0, None)
    version = lifecycle.register(store, tagger, project=project, parent=parent)
    # The settings may have changed while it trained.
    project = reload(store, project.id)
    rival, found = _judge(models, project, pipeline_for(store, project, version, tagger), gold)
    with store.write() as session:
        projects.lock(session, project.id)
        if found.passed and count_choices(session, project.id) != choices_before:
            chosen = (
                f"{serving_version(session, project)} was chosen by hand during this training, and stays."
            )
            found = replace(found, passed=False, reason=f"{chosen} The candidate can be promoted by hand.")
        action: Literal["promoted", "rejected"] = "promoted" if found.passed else "rejected"
        if not runs.finish(session, run_id, action, found.reason, version=version, learned=gold.digest):
            raise UserError("This training was given up for dead while it ran, and another has taken over.")
        decide(session, project, Decision(action, version, rival, found.reason, found.figures))
        if kind == "full" or not changed or not project.trained_inputs:
            projects.change(session, project.id, trained_inputs=sources.digests)
    prune(store)
    return TrainingOutcome(action, found.reason, version, kind, found.figures)


def _nothing_to_learn(gold: TrainingSet, sources: LinkedSources, kind: RunKind, serving: str) -> str | None:
    if kind == "full" and sources.corpora:
        return None
    if gold.corrections:
        is_blank = serving == NO_MODEL and not sources.corpora and not any(d.spans for d in gold.taught)
        return (
            "No correction has a span yet, so there is nothing for a first model to learn."
            if is_blank
            else None
        )
    reason = "There is no correction to train on yet"
    if gold.held_out:
        reason += f"; the {len(gold.held_out)} stored are held out for the gate"
    advice = "--full trains on the linked corpora alone" if sources.corpora else "no corpus is linked"
    return f"{reason}. Texts of a corpus's test split are never trained on, and {advice}."


def _nothing_new(store: Store, project: Project, gold: TrainingSet) -> str | None:
    with store.read() as session:
        last = next((run for run in runs.history(session, project.id) if run.version), None)
        if last is None or last.version is None or registry.unusable(session, [last.version]):
            return None
    if last.learned != gold.digest:
        return None
    return (
        f"There is no new correction to train on since {last.version}; held-out documents are never trained on. "
        f"`curaloop train --project {project.studio_id} --update` trains all the same."
    )


def _judge(
    models: Models, project: Project, candidate: Pipeline, gold: TrainingSet
) -> tuple[str, gate.Judgement]:
    """The serving version, and how the candidate did against it."""
    store, served = models.store, models.serve(project)
    with store.read() as session:
        every_task = {task for task, _ in tasks.text_hashes(session, project.id)}
    memory = memory_without(store, project, gold.held_out_tasks)
    serving = replace(pipeline_for(store, project, served.version, served.tagger), memory=memory)
    candidate = replace(candidate, memory=memory)
    held_out, rulings = (
        gate.unseen(gold.held_out, serving, candidate),
        memory_without(store, project, every_task),
    )
    found = gate.judge(serving, candidate, held_out=held_out, corrections=gold.corrections, rulings=rulings)
    earlier = _earlier_score(models, project, serving, held_out, len(gold.corrections))
    return served.version, replace(found, figures={**found.figures, **earlier})


def _earlier_score(
    models: Models, project: Project, serving: Pipeline, held_out: Sequence[Document], size: int
) -> dict[str, Any]:
    """For the learning curve: the model that had about half as many corrections, scored on the same documents."""
    with models.store.read() as session:
        sizes = {v: n for v, n in training_sizes(session, project.id).items() if 0 < n < size}
    if not sizes or len(held_out) < gate.ENOUGH_HELD_OUT:
        return {}
    version = min(sizes, key=lambda version: abs(math.log(2 * sizes[version] / size)))
    try:
        tagger = models.open(version)
    except UserError:  # A damaged old model must not cost the new one.
        return {}
    earlier = replace(pipeline_for(models.store, project, version, tagger), memory=serving.memory)
    if len(gate.unseen(held_out, earlier)) < len(held_out):
        return {}
    return {
        "earlier": {"version": version, "corrections": sizes[version]} | measure(held_out, earlier).figures
    }
