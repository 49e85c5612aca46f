"""Choosing one of the records in which several people, or several sittings, annotated the same text."""

from collections.abc import Iterable


def superseded(records: Iterable[tuple[str | None, str]]) -> set[int]:
    """Given each record's key and time, the numbers from 1 of those that a later one with their key replaces."""
    latest: dict[str, tuple[str, int]] = {}
    earlier = set()
    for number, (key, time) in enumerate(records, 1):
        if key is not None:
            older, latest[key] = sorted((latest.get(key, ("", 0)), (time, number)))
            earlier.add(older[1])
    return earlier - {0}
