"""A simulated curator who knows the gold, and the hands that count what they do on either screen."""

import json
import time
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from playwright.sync_api import Locator, Page, Request

from backend.loop.vocabularies import ProjectVocabularies
from benchmarks.screens.work import Ends, Mark, Work
from tests.e2e.curate import drag, ends_of

_MOST_STEPS = 150


class Screen(ABC):
    """Every click, drag and key goes through here. Scrolling, pointing and looking are free."""

    # The element with the task's text.
    text: str

    def __init__(
        self, page: Page, gold: Work, vocabularies: ProjectVocabularies, config: Sequence[list[str]]
    ):
        self.page, self.gold, self.vocabularies, (self.labels, self.types) = page, gold, vocabularies, config
        self.step, self.actions = "", defaultdict[str, Counter[str]](Counter)
        self.answered: list[Request] = []
        self._seen: dict[str, Any] = {}
        self._asked: set[Request] = set()
        page.on("request", lambda request: self._asked.add(request))
        page.on("requestfailed", lambda request: self._asked.discard(request))
        page.on("requestfinished", lambda request: self._finish(request))

    @abstractmethod
    def open(self) -> None:
        """Take the project's next task."""

    @abstractmethod
    def work(self) -> Work:
        """What would be exported if it were submitted now."""

    @abstractmethod
    def becomes(self, wrong: Mark, right: Mark) -> bool:
        """Whether marking the right mention does away with the wrong one."""

    @abstractmethod
    def remove(self, marks: Sequence[Mark]) -> None:
        """Remove some or all of these."""

    @abstractmethod
    def mark(self, right: Mark) -> None: ...

    @abstractmethod
    def link(self, mark: Mark, right: Mark) -> None: ...

    @abstractmethod
    def relate(self, ends: Ends) -> None:
        """Bring this pair's types a step nearer to the gold's."""

    @abstractmethod
    def submit(self) -> None: ...

    @abstractmethod
    def wait_for_task(self, text: str) -> None:
        """Until the task with this text is shown with its suggestions."""

    def click(self, target: Locator | Sequence[float], *, held: str = "") -> None:
        if held:
            self.page.keyboard.down(held)
        if isinstance(target, Locator):
            target.click()
        else:
            self.page.mouse.click(*target)
        if held:
            self.page.keyboard.up(held)
        self._count("clicks")

    def drag_over(self, mark: Mark, *, held: str = "") -> None:
        if held:
            self.press(held, down=True)
        drag(self.page, *ends_of(self.page, self.text, mark.start, mark.end))
        if held:
            self.page.keyboard.up(held)
        self._count("drags")

    def press(self, key: str, *, down: bool = False) -> None:
        (self.page.keyboard.down if down else self.page.keyboard.press)(key)
        self._count("keys")

    def type(self, words: str) -> None:
        self.page.keyboard.type(words)
        self._count("keys", len(words))

    def look(self, expression: str) -> Any:
        """What a script finds on the screen, which holds until the next action."""
        if expression not in self._seen:
            self._seen[expression] = json.loads(
                self.page.evaluate(f"async () => JSON.stringify(await ({expression}))")
            )
        return self._seen[expression]

    def label_key(self, label: str) -> str:
        return str(self.labels.index(label) + 1)

    def is_awaited(self, request: Request) -> bool:
        return True

    def settle(self) -> None:
        """Wait for the screen to be drawn, and for every answer that it has asked for."""
        while True:
            self.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            if not any(map(self.is_awaited, self._asked)):
                return
            self.page.wait_for_timeout(50)

    def _count(self, kind: str, times: int = 1) -> None:
        self.actions[self.step][kind] += times
        self._seen.clear()
        if self.step != "submit":
            self.settle()

    def _finish(self, request: Request) -> None:
        self._asked.discard(request)
        self.answered.append(request)


def correct(screen: Screen, next_text: str) -> dict[str, float]:
    """Mentions, then concepts, then relations. Gives the relations' edits, and the seconds to the next task."""
    _until_right(screen, "mentions", _mend_a_mention)
    _until_right(screen, "concepts", _mend_a_concept)
    work, gold = screen.work(), screen.gold
    sides = [(work.types(ends), gold.types(ends)) for ends in work.differing(gold)]
    edits = sum(max(len(has - wants), len(wants - has)) for has, wants in sides)
    _until_right(screen, "relations", _mend_a_relation)
    screen.step, began = "submit", time.monotonic()
    screen.submit()
    screen.wait_for_task(next_text)
    return {"relation_edits": edits, "next_task": time.monotonic() - began}


def _until_right(screen: Screen, step: str, mend: Callable[[Screen, Work], object]) -> None:
    """`mend` gives what it worked on, or None once nothing is left."""
    screen.step = step
    for _ in range(_MOST_STEPS):
        if (last := mend(screen, screen.work())) is None:
            return
    raise RuntimeError(f"The {step} do not come right: {last}")


def _mend_a_mention(screen: Screen, work: Work) -> object:
    """Wrong ones go first, since they keep repeats from being marked."""
    missing = work.lacks(screen.gold)
    if wrong := [
        m for m in screen.gold.lacks(work) if not any(screen.becomes(m, right) for right in missing)
    ]:
        screen.remove(wrong)
        return wrong
    longest = max(missing, key=lambda mark: mark.end - mark.start, default=None)
    if longest:
        screen.mark(longest)
    return longest


def _mend_a_concept(screen: Screen, work: Work) -> object:
    for mark in sorted(work.marks - screen.gold.marks):
        if right := screen.gold.at(mark):
            screen.link(mark, right)
            return mark, right
    return None


def _mend_a_relation(screen: Screen, work: Work) -> object:
    ends = min(work.differing(screen.gold), key=lambda ends: not work.types(ends), default=None)
    if ends:
        screen.relate(ends)
    return ends
