"""The cheapest ways to correct an abstract in Label Studio's screen, with Curaloop's picker and Auto-Annotation."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from playwright.sync_api import Locator, Request

from backend.loop.picker.choosing import LISTED
from backend.studio import picker
from benchmarks.screens.curator import Screen
from benchmarks.screens.work import Ends, Mark, Work, plain, searches, spelled
from corpora import Document
from corpora.relations import TypedPair, entity_relations
from tests.e2e.editor import Editor

_ANNOTATION = "Htx.annotationStore.selected"
_SELECTED = f"{_ANNOTATION}.selectedRegions.map(region => region.cleanId)"
_LINES = f"""{_ANNOTATION}.relationStore.orderedRelations.map(line => ({{
    ends: [line.node1, line.node2].map(end => [end.globalOffsets.start, end.globalOffsets.end, end.cleanId]),
    types: [...line.selectedValues ?? []],
}}))"""
_REGION = f"{_ANNOTATION}.regions.find(region => region.cleanId === id)"
# A point at which a click reaches the region itself, and no other that lies over it.
_POINT = f"""id => {{
    for (const span of {_REGION}._spans) {{
        span.scrollIntoView({{block: 'center'}});
        for (const box of span.getClientRects()) {{
            for (let x = box.left + 2, y = box.top + box.height / 2; x < box.right; x += 3) {{
                if (document.elementFromPoint(x, y) === span) return [x, y];
            }}
        }}
    }}
}}"""
_IS_COVERED = """element => {
    element.scrollIntoView({block: 'nearest'});
    const box = element.getBoundingClientRect();
    return !element.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2));
}"""
_IS_TYPING = "document.activeElement.name === 'find'"
_OPTIONS = "[data-testid^=select-option-]"


class StudioScreen(Screen):
    text = ".lsf-htx-richtext"
    editor: Editor
    project: int
    # What Curaloop would store for a result, so that nothing is done by hand which it would do at submission.
    stored: Callable[[list[Any]], Document]

    def open(self) -> None:
        self._linked = Counter[tuple[int, int, str]]()
        switches = (
            "for (const key of ['autoAnnotation', 'autoAcceptSuggestions']) localStorage.setItem(key, true)"
        )
        self.page.add_init_script(switches)
        self.editor.label_all_tasks(self.project)
        self.page.wait_for_selector(".htx-highlight")
        box = self.page.get_by_test_id("bottombar-submit-button").bounding_box()
        self._submit = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def is_awaited(self, request: Request) -> bool:
        return "interactive-annotating" in request.url

    def settle(self) -> None:
        super().settle()
        self.page.wait_for_function("!Htx.awaitingSuggestions")

    def submit(self) -> None:
        """Its key would go to the list of types, if that is open."""
        self.click(self._submit)

    def wait_for_task(self, text: str) -> None:
        shown = self.page.locator(self.text, has_text=text[:60])
        shown.locator(".htx-highlight").first.wait_for(state="attached")

    def work(self) -> Work:
        return Work.of(self.stored(self._result()))

    def becomes(self, wrong: Mark, right: Mark) -> bool:
        is_inside = wrong.label == right.label and right.start <= wrong.start and wrong.end <= right.end
        is_suggested = any(
            i.get("id") == wrong.region and i["origin"] == "prediction" for i in self._result()
        )
        return (is_inside and is_suggested) or wrong.has_words_of(right)

    def remove(self, marks: Sequence[Mark]) -> None:
        """All at one go. A line comes back unseen if its mention is marked again, so it is put right first."""
        self.step, regions = "relations", {mark.region for mark in marks}
        for number, line in reversed(list(enumerate(self.look(_LINES)))):
            heirs = [[m for m in self.gold.marks if m.overlaps(Mark(*end[:2], ""))] for end in line["ends"]]
            if all(heirs) and regions & {end[2] for end in line["ends"]}:
                ids = product(*({id for mark in side for id in mark.ids} for side in heirs))
                wanted = {type for ends in ids for type in self.gold.types((min(ends), max(ends)))}
                self._give_types(number, wanted)
        self.step = "mentions"
        self._select(marks[0])
        for mark in marks[1:]:
            self._click_on(mark, held="Control")
        self.press("Backspace")

    def mark(self, right: Mark) -> None:
        if wrong := next((mark for mark in self.gold.lacks(self.work()) if mark.has_words_of(right)), None):
            self._select(wrong)
            return self.press(self.label_key(right.label))
        # With a mention selected, a label's key would relabel it.
        if self.look(_SELECTED):
            self.press("u")
        active = self.page.locator(".lsf-label_selected .lsf-label__text").all_text_contents()
        if active != [right.label]:
            self.press(self.label_key(right.label))
        return self.drag_over(right)

    def link(self, mark: Mark, right: Mark) -> None:
        self._select(mark)
        self._linked[mark.place] += 1
        if self._linked[mark.place] > 1:
            return self._type_in_its_own_box(mark, spelled(right, self.vocabularies))
        if not self.look(_IS_TYPING):
            self.click(self.page.locator("input[name=find]"))
        typed = spelled(right, self.vocabularies)
        if not self._number(mark, right):
            words = (self.page.text_content(self.text) or "")[mark.start : mark.end]
            by_words = [(each.id,) for each in self.vocabularies.of(mark.label).search(words, LISTED)]
            search = "?" if right.ids in by_words else next(searches(right, LISTED, self.vocabularies), typed)
            if len(search) + 2 < len(typed):
                self._enter(search)
        if self.work().at(mark) != right:
            self._enter(self._number(mark, right) or typed)
        return None

    def relate(self, ends: Ends) -> None:
        document, wanted = self.stored(self._result()), self.gold.types(ends)
        spans = {span.id: Mark(span.start, span.end, "") for span in document.spans}
        sources = entity_relations(document).sources
        drawn = [
            [spans[id] for id in r.arguments]
            for pair in sources
            if plain(pair).ends == ends
            for r in sources[pair]
        ]
        for number, line in enumerate(self.look(_LINES)):
            own = [Mark(*end[:2], "") for end in line["ends"]]
            is_it = any(all(map(Mark.overlaps, own, way)) for both in drawn for way in (both, both[::-1]))
            if is_it and set(line["types"]) != wanted:
                return self._give_types(number, wanted)
        work, selected = Work.of(document), self.look(_SELECTED)
        ways = [[work.at(mark) for mark in way] for way in self.gold.lines(TypedPair.of(min(wanted), *ends))]
        # The mention that is selected spares a click, unless the picker has the focus and would swallow the key.
        is_typing = self.look("document.activeElement.matches('input, textarea')")
        first, second = min(ways, key=lambda way: ([way[0].region] == selected) == is_typing)
        self._select(first)
        self.press("Alt+r")
        self._click_on(second)
        made = [[end[2] for end in line["ends"]] for line in self.look(_LINES)]
        return self._give_types(made.index([first.region, second.region]), wanted)

    def _result(self) -> Any:
        return self.look(f"{_ANNOTATION}.serializeAnnotation({{fast: true}})")

    def _select(self, mark: Mark) -> None:
        if self.look(_SELECTED) != [mark.region]:
            self._click_on(mark)

    def _click_on(self, mark: Mark, *, held: str = "") -> None:
        """Where a click in the text does not reach it, the click is taken to be on its row in the Regions list."""
        before = self.look(_SELECTED), self.look(_LINES)
        if point := self.page.evaluate(_POINT, mark.region):
            self.click(point, held=held)
        else:
            self._count("clicks")
        if before == (self.look(_SELECTED), self.look(_LINES)):
            self.page.evaluate(f"id => {_REGION}.onClickRegion({{ctrlKey: {int(bool(held))}}})", mark.region)
            self._count("clicks", 0)

    def _number(self, mark: Mark, right: Mark) -> str:
        listed = picker.listed([item for item in self._result() if item.get("id") == mark.region])
        numbers = [str(listed.index(id) + 1) for id in right.ids if id in listed]
        return "|".join(numbers) if len(numbers) == len(right.ids) else ""

    def _enter(self, words: str) -> None:
        self.type(words)
        self.press("Enter")

    def _type_in_its_own_box(self, mark: Mark, typed: str) -> None:
        """For a mention that a choice for one of its repeats has changed."""
        self._show("Regions", ".lsf-outliner")
        number = self.page.evaluate(f"id => {_REGION}.region_index", mark.region)
        index = self.page.locator(".lsf-outliner-item__index").get_by_text(str(number), exact=True)
        row = self.page.locator(".lsf-outliner-item", has=index)
        box = row.get_by_test_id("textarea-region-input").first
        # The list draws only the rows that are in view.
        self.page.locator(".lsf-outliner").hover()
        for scroll in (-100_000, *[300] * 30):
            if not box.count():
                self.page.mouse.wheel(0, scroll)
                self.settle()
        self.click(box)
        if box.input_value():
            self.press("Control+a")
        self._enter(typed)
        # Each further id has a line of its own, which this list cannot delete. Beside an id, `-` says nothing.
        for number in range(1, len(mark.ids)):
            self.click(row.get_by_test_id("textarea-region-input").nth(number))
            self.press("Control+a")
            self._enter("-")

    def _show(self, tab: str, panel: str) -> None:
        if not self.page.locator(panel).count():
            self.click(self.page.locator(f"#{tab}-draggable"))

    def _give_types(self, number: int, wanted: set[str]) -> None:
        """The list of types is left open, unless it is in the way."""
        if not (changes := wanted ^ set(self.look(_LINES)[number]["types"])) and wanted:
            return
        self._show("Relations", ".lsf-relations")
        row = self.page.locator(".lsf-relations__item").nth(number)
        head = row.locator(".lsf-relations__content")
        if self.page.locator(_OPTIONS).count() and head.evaluate(_IS_COVERED):
            self.press("Escape")
        head.hover()
        if not wanted:
            self.click(row.get_by_label("Delete Relation"))
            return
        types: Locator = row.locator(".lsf-relation-meta button")
        if not types.count():
            self.click(row.get_by_label("Show Relation Labels"))
        self.click(types)
        for name in sorted(changes):
            self.click(self.page.get_by_test_id(f"select-option-{name}").last)
