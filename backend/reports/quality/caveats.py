"""Naming the tasks whose gold may not be all that their curators decided."""

from collections.abc import Mapping, Sequence

from backend.domain.revisions import studio_id

_CAVEATS = {
    "twice": "have two annotations by one curator, of which only one counts; delete the other",
    "mixed texts": "have an annotation on an older text, which does not count; open and submit it again",
    "partly unreadable": "have an annotation that does not fit the text or the label config, and does not count",
    "older text": "are exported with the older text that was annotated; open and submit them again",
}
# A list that the user can get in full by other means is cut here.
_NAMED = 10


def caveat_notes(tasks: Mapping[str, Sequence[int]]) -> list[str]:
    return [f"{len(ids)} task(s) {_CAVEATS[caveat]}: {named(ids)}" for caveat, ids in tasks.items()]


def named(task_ids: Sequence[int], *, cut: bool = False) -> str:
    shown = task_ids[:_NAMED] if cut else task_ids
    names = (str(id) if id == studio_id(id) else f"{id} (once {studio_id(id)})" for id in shown)
    return ", ".join(names) + (", ..." if len(shown) < len(task_ids) else ".")
