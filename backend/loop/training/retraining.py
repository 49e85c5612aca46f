"""One training run of a project: what there is to learn, a candidate, the gate, and the record of it all."""

from dataclasses import replace
from typing import Literal

from backend.domain.learning.runs import INTERRUPTED, RunKind, TrainingOptions, TrainingOutcome
from backend.domain.learning.versions import NO_MODEL, Decision
from backend.domain.projects import Project
from backend.loop.projects import reload
from backend.loop.training import examining
from backend.loop.training.candidates import choose_parent, train_candidate
from backend.loop.training.due import REQUESTED, inputs_changed, outlook, refusal
from backend.loop.training.sources import LinkedSources, check_links, linked
from backend.loop.training.training_set import TrainingSet, training_set
from backend.loop.versions import lifecycle
from backend.loop.versions.decisions import count_choices, decide
from backend.loop.versions.lineage import model_labels, serving_version
from backend.loop.versions.models import Models
from backend.loop.versions.pruning import prune
from backend.store import Store, projects
from backend.store.training import registry, runs
from corpora.errors import UserError
from corpora.progress import Progress, silent

_COMMAND = "command"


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
        cause = found.cause if if_due and found.cause else _COMMAND
        run_id = runs.start(session, project.id, kind=kind, cause=cause, clock=clock)
        projects.change(session, project.id, training_requested_at=None)
    try:
        return _run(
            models,
            project,
            run_id,
            kind,
            options,
            choices_before,
            progress,
            asked=cause in (_COMMAND, REQUESTED),
        )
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
    *,
    asked: bool,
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
    # A model that learns whole corpora anew takes minutes, and scores itself on a part of them.
    from_corpora = bool(sources.corpora) and parent is None
    withheld = () if from_corpora else examining.withheld(models, project, gold)
    rest, stand_in = gold.without(withheld), None
    if withheld and not _nothing_to_learn(rest, sources, kind, serving):
        stand_in = withheld, train_candidate(models, project, parent, sources, rest, options, progress)
    trust = "it was asked for" if asked else None
    if sources.corpora and (scores := tagger.card.scores.get("exact")):
        trust = f"its F1 on unseen documents of the corpora is {100 * scores['micro']['f1']:.1f}"
    progress("Checking the candidate", 0, None)
    version = lifecycle.register(store, tagger, project=project, parent=parent)
    # The settings may have changed while it trained.
    project = reload(store, project.id)
    rival, found = examining.examine(models, project, version, tagger, gold, stand_in, trust)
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
    if not sources.heads and len({str(sorted(d.answers.items())) for d in gold.taught}) < 2:
        return "There is nothing to learn until documents that are not held out have different answers."
    if not sources.heads or (kind == "full" and sources.corpora):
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
