"""A cache in front of a function that works on batches."""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Remembered(Generic[Key, Value]):
    """`compute` gives a value for each key. All that is missing is computed at once. Threads may share it."""

    def __init__(self, compute: Callable[[list[Key]], Iterable[Value]], most: int) -> None:
        self._compute, self._most = compute, most
        self._recent: dict[Key, Value] = {}
        self._older: dict[Key, Value] = {}

    def all(self, keys: Iterable[Key]) -> dict[Key, Value]:
        recent, older, wanted = self._recent, self._older, dict.fromkeys(keys)
        missing = [key for key in wanted if key not in recent and key not in older]
        fresh = dict(zip(missing, self._compute(missing), strict=True)) if missing else {}
        found = {k: fresh[k] if k in fresh else recent[k] if k in recent else older[k] for k in wanted}
        recent.update(found)
        if len(recent) > self._most // 2:
            self._recent, self._older = {}, recent if len(recent) <= self._most else {}
        return found

    def __call__(self, key: Key) -> Value:
        recent = self._recent
        return recent[key] if key in recent else self.all([key])[key]
