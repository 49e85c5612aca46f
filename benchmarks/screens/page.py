"""The cheapest ways to correct an abstract on the curator's page."""

from collections.abc import Sequence
from typing import Any

from playwright.sync_api import Locator

from backend.studio.curating.assistance import OFFERS
from benchmarks.screens.curator import Screen
from benchmarks.screens.work import Ends, Mark, Work, plain, searches, spelled
from corpora.relations import TypedPair
from corpora.variants import without_owner
from tests.e2e.curate import CuratorsPage, ends_of

_SHOWN = """import('/curate/state.js').then(({state, rows, pairs}) => {
    const {pane, mentionId, pairKey, picker} = state;
    return {
        pane, mentionId, pairKey,
        rows: rows().map(row => row.mentions),
        pairs: pairs().map(({key, type, first, second, ticked}) => ({key, type, first, second, ticked})),
        offers: picker?.offers.map(offer => offer.concepts.map(({id}) => id).sort()),
    };
})"""


class Page(Screen):
    text = "#text"
    tab: CuratorsPage
    token: str

    def open(self) -> None:
        self.tab.open(token=self.token)

    def settle(self) -> None:
        self.tab.idle()
        super().settle()

    def submit(self) -> None:
        self.press("Control+Enter")

    def wait_for_task(self, text: str) -> None:
        self.page.locator("#text", has_text=text[:60]).locator("mark").first.wait_for(state="attached")

    def work(self) -> Work:
        ticked = (pair for pair in self._shown()["pairs"] if pair["ticked"])
        return Work(frozenset(mark for row in self._rows() for mark in row), frozenset(map(_typed, ticked)))

    def becomes(self, wrong: Mark, right: Mark) -> bool:
        is_stretched = wrong.label == right.label and wrong.overlaps(right) and not self._is_nested(right)
        return is_stretched or wrong.has_words_of(right)

    def remove(self, marks: Sequence[Mark]) -> None:
        number, row = self._row_of(marks[0])
        if set(row) <= set(marks):
            self._use(number, "Remove")
        else:
            self._choose(marks[0])
            self.press("Delete")

    def mark(self, right: Mark) -> None:
        key, work = self.label_key(right.label), self.work()
        if wrong := next((mark for mark in self.gold.lacks(work) if mark.has_words_of(right)), None):
            number, row = self._row_of(wrong)
            if all(self.gold.at(Mark(mark.start, mark.end, right.label)) for mark in row):
                self.click(self.page.locator(f"#row-{number} .said b"))
            else:
                self._choose(wrong)
            return self.press(key)
        text = f" {self.page.text_content(self.text)} "
        cuts_a_word = any(text[at : at + 2].isalnum() for at in (right.start, right.end))
        self.drag_over(right, held="Alt" * cuts_a_word)
        return self.press(f"Shift+{key}" if self._is_nested(right) else key)

    def link(self, mark: Mark, right: Mark) -> None:
        number, row = self._row_of(mark)
        terms = {mention["id"]: mention["term"] for mention in self._shown()["rows"][number]}
        repeats = [other for other in row if terms[other.region] == terms[mark.region]]

        def all_want_it(marks: list[Mark]) -> bool:
            return all((wanted := self.gold.at(other)) and wanted.ids == right.ids for other in marks)

        other = self.page.locator(f"#row-{number} .other")
        if all_want_it(row) and other.count() and (other.get_attribute("title"),) == right.ids:
            return self.click(other)
        if all_want_it(row):
            self.click(self.page.locator(f"#row-{number} .concept"))
        else:
            self._choose(mark)
            self.press("s" if all_want_it(repeats) else "Shift+s")
        if list(right.ids) not in self._shown()["offers"]:
            self.type(next(searches(right, OFFERS, self.vocabularies), spelled(right, self.vocabularies)))
        return self.click(self.page.locator(f"#offer-{self._shown()['offers'].index(list(right.ids))} b"))

    def relate(self, ends: Ends) -> None:
        shown, wanted = self._shown(), self.gold.types(ends)
        lacking = sorted(wanted - self.work().types(ends))
        listed = [(n, pair) for n, pair in enumerate(shown["pairs"]) if _typed(pair).ends == ends]
        if not listed:
            rows = list(enumerate(self._rows()))
            first, second = (
                min((len(row[0].ids), n) for n, row in rows if id in row[0].ids)[1] for id in ends
            )
            self._use(first, "Relate")
            return self.click(self.page.locator(f"#row-{second} .said b"))
        # A line with a wrong type is the first to be changed, and a right one the last.
        number, pair = min(
            listed,
            key=lambda each: (
                (each[1]["type"] in wanted) * (1 + each[1]["ticked"]) + (not each[1]["ticked"]) / 2
            ),
        )
        line = self.page.locator(f"#pair-{number}")
        if not lacking or pair["type"] in lacking:
            return self.click(line.get_by_role("checkbox"))
        beside = "Shift" * (pair["ticked"] and pair["type"] in wanted)
        offered = line.get_by_role("button", name=lacking[0].replace("_", " "), exact=True)
        if offered.count():
            return self.click(offered, held=beside)
        if (shown["pane"], shown["pairKey"]) != ("relations", pair["key"]):
            self.click(line.locator(".verb"))
        return self.press(f"{beside}+{self.types.index(lacking[0]) + 1}".lstrip("+"))

    def _shown(self) -> Any:
        return self.look(_SHOWN)

    def _rows(self) -> list[list[Mark]]:
        return [
            [Mark(m["start"], m["end"], m["label"], _ids(m), m["id"]) for m in row]
            for row in self._shown()["rows"]
        ]

    def _row_of(self, mark: Mark) -> tuple[int, list[Mark]]:
        return next((number, row) for number, row in enumerate(self._rows()) if mark in row)

    def _is_nested(self, right: Mark) -> bool:
        return any(o != right and o.label == right.label and o.overlaps(right) for o in self.gold.marks)

    def _use(self, number: int, tool: str) -> None:
        row: Locator = self.page.locator(f"#row-{number}")
        row.hover()
        self.click(row.get_by_text(tool, exact=True))

    def _choose(self, mark: Mark) -> None:
        """Each further click in one place goes to the next larger mention there."""
        for _ in range(4):
            if ((shown := self._shown())["pane"], shown["mentionId"]) == ("text", mark.region):
                return
            self.click(ends_of(self.page, self.text, mark.start, mark.start + 1)[0])
        raise RuntimeError(f"No click chooses {mark}.")


def _ids(mention: Any) -> tuple[str, ...]:
    return tuple(sorted(without_owner(concept["id"]) for concept in mention["concepts"]))


def _typed(pair: Any) -> TypedPair:
    return plain(TypedPair.of(pair["type"], pair["first"], pair["second"]))
