"""Naming the tasks whose gold may not be all that their curators decided."""

from collections.abc import Mapping, Sequence

from backend.domain.revisions import studio_id

_CAVEATS = {
    "twice": "A task has two annotations by one curator, and only one counts. Delete the other.",
    "mixed texts": "An annotation is on an older text of its task, and does not count. Open it and press Update.",
    "partly unreadable": "An annotation does not fit the text or the label config, and does not count. Mark it again.",
    "older text": "A task is exported with the older text that was annotated. Open it and press Update.",
    "slip": "What was typed in a concept box is no id, and is not exported as one. `curaloop audit` lists it.",
    "lost line": "A line went with its mention, and its relation is not exported. `curaloop audit` lists it.",
    "untyped line": "A line has no type, and is exported as `related`. `curaloop audit` lists it.",
    "line on several ids": "A line was drawn on a mention with several ids, and stands for every pair.",
}
# A list that the user can get in full by other means is cut here.
_NAMED = 10


def caveat_notes(tasks: Mapping[str, Sequence[int]]) -> list[str]:
    return [f"{_CAVEATS[caveat]} Task{'s' * (len(ids) > 1)}: {named(ids)}" for caveat, ids in tasks.items()]


def named(task_ids: Sequence[int], *, cut: bool = False) -> str:
    shown = task_ids[:_NAMED] if cut else task_ids
    names = (str(id) if id == studio_id(id) else f"{id} (once {studio_id(id)})" for id in shown)
    return ", ".join(names) + (", ..." if len(shown) < len(task_ids) else ".")
