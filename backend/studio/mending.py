"""Writing a mend, or the undoing of one, into Label Studio. It can be cut off at any point and run again."""

from collections.abc import Sequence
from dataclasses import replace

from backend.domain.digests import digest
from backend.domain.mends import Mend, Rule, Step
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.loop.layers.opinions import marked, place_of
from backend.loop.mending import arriving
from backend.loop.mending.planning import count
from backend.loop.projects import reload
from backend.store import Store, revisions
from backend.store.mending import mends
from backend.studio import payloads, reading, rewriting, writer
from backend.studio.annotations import read_annotation
from backend.studio.api import Studio, StudioError
from backend.studio.label_config import parse
from corpora.concepts import verdict_of, with_verdict
from corpora.errors import UserError
from corpora.formats.label_studio.controls import Control
from corpora.formats.label_studio.items import Item
from corpora.progress import Progress, silent

_AT_ONCE = 50


def choices(project: Project) -> list[Control]:
    """Those that a mention can have."""
    config = reading.config_of(project.label_config)
    return [c for c in config.controls if c.per_mention and c.options] if config else []


def checked(project: Project, rule: Rule) -> Rule:
    """The rule with its choice as Label Studio stores it, unless the labelling screen has no place for what it does."""
    if rule.to_concepts and not parse(project.label_config).has_concept_box:
        raise UserError("This project's labelling screen has no box for concepts.")
    if rule.action != "choose":
        return rule
    for control in choices(project):
        for stored, shown in control.options:
            is_answer = rule.answer.casefold() in (stored.casefold(), shown.casefold())
            if is_answer and rule.choice.casefold() == control.name.casefold():
                if control.labels and rule.label not in control.labels:
                    raise UserError(
                        f"{control.name} is asked of {' and '.join(control.labels)}. Give that label."
                    )
                return replace(rule, choice=control.name, answer=stored)
    known = ", ".join(f"{c.name}={shown}" for c in choices(project) for _, shown in c.options) or "none"
    raise UserError(f"A mention cannot have {rule.choice}={rule.answer}. The choices are: {known}.")


def carry_out(store: Store, studio: Studio, mend: Mend, progress: Progress = silent) -> None:
    """The caller holds the project's lease."""
    studio.same_project(reload(store, mend.project_id))
    while _advance(store, studio, mend, progress):
        pass


def _advance(store: Store, studio: Studio, asked: Mend, progress: Progress) -> bool:
    """Take the next steps, and say whether there is more to do. The lead may order an undo at any time."""
    project = reload(store, asked.project_id)
    with store.read() as session:
        mend = mends.find(session, project.id, id=asked.id)
        if mend is None or not mend.is_running:
            return False
        steps = mends.steps(session, mend, *mend.ahead, limit=_AT_ONCE)
        behind, total = mends.headway(session, mend)
    for done, step in enumerate(steps, behind):
        progress(mend.state.capitalize(), done, total)
        with store.read() as session:
            if (now := mends.find(session, project.id, id=mend.id)) is None or now.state != mend.state:
                return True
        try:
            _take(store, studio, project, mend, step)
        except UserError as error:
            if isinstance(error, StudioError) and error.status not in (400, 403, 404):
                raise
            with store.write() as session:
                state = "left" if step.state == "waiting" else "kept"
                mends.change_step(session, step, state=state, reason=str(error), writing=None)
    with store.write() as session:
        mends.change(session, mend.id, problem="")
        if not steps:
            state = "done" if mend.state == "mending" else "undone"
            done_with = count(mends.steps(session, mend, "mended" if state == "done" else "restored"))
            mends.change(
                session, mend.id, only_if=mend.state, state=state, figures={**mend.figures, **done_with}
            )
    return True


def _take(store: Store, studio: Studio, project: Project, mend: Mend, step: Step) -> None:
    # Unlike the task itself, a listing does not have Label Studio ask for a prediction.
    task = next(iter(studio.tasks(project.studio_id, [step.task_id])), None)
    found = next((one for one in task.annotations if one.id == step.annotation_id), None) if task else None
    if task is None or found is None:
        raise writer.Conflict("It is no longer in Label Studio.")
    with store.read() as session:
        base = _base(revisions.history(session, project.id, step.annotation_id), step)
        was = revisions.original(session, base.id)
    is_undo, held = step.state == "mended", digest(found.result)
    if held == step.writing:  # It was written, and then the run was cut off.
        writer.record(store, studio, project, task, found, "ANNOTATION_UPDATED")
        saved = found
    elif mend.state == "undoing" and not is_undo:
        raise writer.Conflict("The mend was undone before it came to this annotation.")
    else:
        if found.was_cancelled or held != (step.written if is_undo else digest(was)):
            writer.record(store, studio, project, task, found)
            raise writer.Conflict(f"It was edited after the {'mend' if is_undo else 'preview'}.")
        _check_text(store, studio, project, task, base)
        result = was if is_undo else _result(project, mend.rule, base, step, was)
        with store.write() as session:
            mends.change_step(session, step, writing=digest(result), base=base.id)
        seen, change = writer.Seen.of(task, found), writer.Change(result)
        saved = writer.write(store, studio, project, task, seen, change)
    with store.write() as session:  # For a result that Label Studio did not store to the letter.
        arriving.finish(session, step, digest(saved.result))


def _base(history: Sequence[Revision], step: Step) -> Revision:
    """The revision that was previewed or, if only mends of other mentions have come since, the last of those."""
    previewed = next((revision for revision in history if revision.id == step.base), None)
    if previewed is None:
        raise writer.Conflict("Label Studio has been restored from a backup, and its id is now another's.")
    later = history[history.index(previewed) + 1 :]
    if step.state != "waiting" or not later or not all(revision.mend for revision in later):
        return previewed
    spans = marked(later[-1]).spans
    fits = (p.old in spans if p.old else not any(map(p.span.overlaps, spans)) for p in step.patches)
    return later[-1] if all(fits) else previewed


def _check_text(store: Store, studio: Studio, project: Project, task: payloads.Task, base: Revision) -> None:
    read = writer.read_task(store, studio, project, task)
    if [one.document.text for one in read.values()] != [marked(base).text]:
        raise writer.Conflict("The task's text has been edited since it was annotated.")


def _result(project: Project, rule: Rule, base: Revision, step: Step, was: Sequence[Item]) -> list[Item]:
    """Only the patched mentions change. An id that Curaloop derived for another stays out of its box."""
    xml, wanted = project.label_config, marked(arriving.mended(base, step))
    changed = {place_of(new) for _, new in step.patches if new}
    boxes = {s.id: verdict_of(s) for s in read_annotation(was, wanted, parse(xml)).spans if s.id}
    spans = [
        with_verdict(span, boxes[span.id])
        if span.id in boxes and place_of(span) not in changed
        else replace(span, id=span.id or f"m{digest(place_of(span))[:9]}")
        for span in wanted.spans
    ]
    answers = rewriting.read_answers(was, xml)
    for span in spans if rule.choice else ():
        if place_of(span) in changed:
            answers.setdefault(span.id, {})[rule.choice] = [rule.answer]
    return rewriting.rewrite(was, replace(wanted, spans=tuple(spans)), answers, xml, explicit=False)
