"""Naming the tasks whose gold may not be all that their curators decided."""

from collections.abc import Mapping, Sequence

from backend.domain.revisions import studio_id

# Label Studio disables Update until something has changed.
SAVE_AGAIN = "mark any word and remove it again, which enables Update, and press that"
_CAVEATS = {
    "twice": "A task has two annotations by one curator, and only one counts. Delete the other.",
    "mixed texts": f"An annotation is on an older text of its task, and does not count. Open it, {SAVE_AGAIN}.",
    "partly unreadable": "An annotation does not fit the text or the label config, and does not count. Mark it again.",
    "older text": f"A task is exported with the older text that was annotated. Open it, {SAVE_AGAIN}.",
    "slip": "What was typed in a concept box is no id, and is not exported as one. `curaloop audit` lists it.",
    "lost line": "A line went with its mention, and its relation is not exported. `curaloop audit` lists it.",
    "derived line": "A line went with a mention that was marked again, and is exported as derived.",
    "line without id": "A line ends on a mention with no id, so formats that relate only concepts drop it.",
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
