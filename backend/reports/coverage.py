"""Why the stored work may not be what the curators did, and what to do about it."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from backend.domain.projects import Gap, Project
from backend.domain.revisions import SET_ASIDE, AnnotationState, studio_id
from backend.loop.mention_index import reading_index
from backend.reports.counting import plural
from backend.store import Store, annotations, leases, mention_index, revisions

_TASKS_NAMED = 30


def missing_work(store: Store, project: Project) -> list[str]:
    """Every export and every status gives these warnings."""
    with reading_index(store, project) as session:
        counts, lost = revisions.counts(session, project.id), annotations.lost(session, project.id)
        gap = project.uncovered(is_served=leases.is_held(session, leases.SERVER))
        stray = mention_index.tasks_by_label(session, project.id, besides=project.label_names)
    refusal = [" ".join(refused(project))] if project.refusal else []
    return [*refusal, *_unsynced(project, counts, lost, gap), *_lost(project, lost), *_stray(project, stray)]


def refused(project: Project) -> tuple[str, str]:
    """Why the project's last webhook was refused, and the cure."""
    problem = "Curators' work is being refused: Label Studio's last webhook"
    if project.refusal == "address":
        cure = "Set CURALOOP_PUBLIC_URL to the address in the project's Settings > Model, and restart the server."
        return f"{problem} called this server by a name that it does not know.", cure
    return f"{problem} lacked this server's password.", (
        f"Run `curaloop connect --project {project.studio_id}` with a token. Without one, open the project's "
        "Settings > Webhooks and add the header Authorization, with the word Basic, a space, and USER:PASSWORD "
        "in Base64."
    )


def what_was_mended(mended: Mapping[str, Sequence[int]]) -> str | None:
    """What changed in the gold when an earlier release's revisions were read again."""
    changes = [f"{aspect} in {name_tasks(task_ids)}" for aspect, task_ids in mended.items()]
    return f"this changed {'; '.join(changes)}" if changes else None


def name_tasks(task_ids: Iterable[int]) -> str:
    ids = sorted(set(task_ids))
    names = [f"{id} (once {studio_id(id)})" if id >= SET_ASIDE else str(id) for id in ids[:_TASKS_NAMED]]
    more = f" and {len(ids) - len(names):,} more" if len(ids) > len(names) else ""
    return f"{'task' if len(ids) == 1 else 'tasks'} {', '.join(names)}{more}"


def _unsynced(
    project: Project, counts: Mapping[str, int], lost: list[AnnotationState], gap: Gap | None
) -> Iterator[str]:
    cure = (
        f"Run `curaloop sync --project {project.studio_id}` with a token, or add `--from EXPORT.json --whole` "
        "with a new export of the whole project."
    )
    stored = counts["reviewed"] + counts["unreviewed"] + counts["unreadable"]
    stored -= sum(state.lost == "annotation" and state.kind != "skipped" for state in lost)
    if (project.reported_annotations or 0) > stored:
        reported = project.reported_annotations
        yield f"Label Studio has reported {reported} annotations, but only {stored} are stored. {cure}"
    if gap:
        yield (
            f"There is a gap that no sync has covered: between {_time(gap.since)} and {_time(gap.until)}, Curaloop "
            f"was down or refused webhooks, so it may have missed submissions, edits and deletions. {cure}"
        )


def _lost(project: Project, lost: list[AnnotationState]) -> Iterator[str]:
    restored = "Label Studio seems to have been restored from a backup, and has lost"
    if whole := [state.task_id or 0 for state in lost if state.lost == "annotation"]:
        yield (
            f"{restored} {plural(len(whole), 'annotation')}, of {name_tasks(whole)}. Lost work is still exported, "
            f"until its curator does the task again or you run `curaloop sync --project {project.studio_id} "
            "--drop-lost`."
        )
    if edits := [state.task_id or 0 for state in lost if state.lost == "edit"]:
        yield (
            f"{restored} the last edits to {name_tasks(edits)}. The export still has them. "
            "Saving such an annotation again in Label Studio replaces them."
        )
    if doubted := [state.task_id or 0 for state in lost if state.lost == "possible"]:
        sync = f"curaloop sync --project {project.studio_id}"
        yield (
            f"{plural(len(doubted), 'annotation')} vanished from Label Studio with {name_tasks(doubted)}. Curaloop "
            "cannot tell whether this was a deletion or a restore from a backup, and leaves that work out. Run "
            f"`{sync} --keep-lost` to export it again, or `{sync} --drop-lost` if it was deleted."
        )


def _stray(project: Project, stray: Mapping[str, int]) -> Iterator[str]:
    """Labels that the work has and the config has not."""
    for name in sorted(stray) if project.labels else ():
        added = sorted(
            (label for label in project.labels if label.since), key=lambda x: x.since or project.created_at
        )
        likely = [label for label in project.labels if label.alias == name] or added[-1:]
        pair = shlex.quote(f"{name}={likely[0].name if likely else 'NEW_NAME'}")
        yield (
            f"The label {name!r} is in {plural(stray[name], 'task')} but not in the label config. If it was "
            f"renamed, `curaloop project set {project.studio_id} --rename {pair}` joins the two names."
        )


def _time(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M")
