"""What a curator had to do for a document's ids, counted once for each concept."""

from collections import defaultdict
from collections.abc import Iterable

from backend.loop.edits.spans import Change, Edit
from corpora.concepts import concept_set, normalise


def concept_edits(edits: Iterable[Edit]) -> list[Change]:
    """One for each set of ids that was submitted under a label.

    It is `accepted` if every suggested mention of it had those ids, `chosen` if they were at least on offer at one
    of those mentions, and otherwise `searched`, as when no mention of it was suggested.
    """
    mentions: dict[tuple[str, frozenset[str]], list[Edit]] = defaultdict(list)
    for edit in edits:
        if edit.submitted and edit.submitted.concepts:
            mentions[edit.submitted.label, concept_set(edit.submitted)].append(edit)
    return [Change(label, _kind(ids, found)) for (label, ids), found in mentions.items()]


def _kind(concepts: frozenset[str], mentions: list[Edit]) -> str:
    shown = [edit.suggested for edit in mentions if edit.suggested]
    if concepts in map(concept_set, shown) and not any(edit.relinked for edit in mentions):
        return "accepted"
    offered = {normalise(candidate.id, span.label) for span in shown for candidate in span.candidates}
    return "chosen" if concepts <= offered.union(*map(concept_set, shown)) else "searched"
