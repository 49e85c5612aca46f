"""Label Studio's editor, worked with the mouse as a curator does."""

import re

from playwright.sync_api import expect

_BOX = """([words, nth]) => {
    const walker = document.createTreeWalker(document.querySelector('.lsf-htx-richtext'), NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
        for (let at = -1; (at = node.data.indexOf(words, at + 1)) >= 0; ) {
            if (nth-- > 0) continue;
            const range = document.createRange();
            range.setStart(node, at);
            range.setEnd(node, at + words.length);
            const {left, right, top, height} = range.getBoundingClientRect();
            return {left, right, y: top + height / 2};
        }
    }
}"""
_LABELS = "spans => spans.map(span => span.dataset.label)"


class Editor:
    def __init__(self, page, demo):
        self.page, self.url = page, demo.url
        # The form is sent without its page, after which the browser would load the whole application for nothing.
        login = f"{demo.url}/user/login/"
        token = re.search(r'"csrfmiddlewaretoken" value="(\w+)"', page.request.get(login).text())[1]
        form = {"email": demo.email, "password": demo.password, "csrfmiddlewaretoken": token}
        assert page.request.post(login, form=form, max_redirects=0).status == 302

    def label_all_tasks(self, project):
        self.page.goto(f"{self.url}/projects/{project}/data")
        self.page.get_by_role("button", name="Label All Tasks").click()
        self.page.wait_for_selector(".lsf-htx-richtext")

    def open_task(self, project, task):
        """As a click on its row in the Data Manager does."""
        self.page.goto(f"{self.url}/projects/{project}/data?task={task}")
        self.page.wait_for_selector(".lsf-htx-richtext .htx-highlight")

    def highlight(self, words):
        return self.page.locator(".lsf-htx-richtext .htx-highlight").get_by_text(words, exact=True)

    def highlighted(self):
        return self.page.locator(".lsf-htx-richtext .htx-highlight").all_text_contents()

    def remove(self, words):
        self.highlight(words).click()
        self.page.keyboard.press("Backspace")
        expect(self.highlight(words)).to_have_count(0)

    def mark(self, words, label, *, nth=0):
        self._choose(label)
        box = self.page.evaluate(_BOX, [words, nth])
        self.page.mouse.move(box["left"] + 1, box["y"])
        self.page.mouse.down()
        self.page.mouse.move(box["right"] - 1, box["y"], steps=4)
        self.page.mouse.up()
        expect(self.highlight(words).first).to_be_visible()

    def correct_concept(self, words, concept):
        box = self.concepts(words).first
        box.fill(concept)
        box.press("Enter")

    def search(self, typed):
        """Type in the picker of the selected mention."""
        self.page.fill("input[name=find]", typed)
        self.page.press("input[name=find]", "Enter")

    def concepts(self, words):
        """The boxes under these words in the Regions list."""
        rows = self.page.locator(".lsf-outliner-item", has=self.page.get_by_text(words, exact=True))
        return rows.get_by_test_id("textarea-region-input")

    def labels(self):
        shown = self.page.locator(".lsf-htx-richtext .htx-highlight").evaluate_all(_LABELS)
        return [label.partition(":")[2] for label in shown]

    def line_types(self):
        return self.page.locator(".relations-overlay text")

    def draw_line(self, start, end):
        lines = self.page.locator(".relations-overlay g[id]")
        before = lines.count()
        self.highlight(start).first.click()
        self.page.keyboard.press("Alt+r")
        self.highlight(end).first.click()
        expect(lines).to_have_count(before + 1)

    def erase_line(self, start, end):
        self._line_row(start, end).get_by_label("Delete Relation").click()

    def tick_types(self, start, end, *types):
        """Tick each of these types, or untick it if the line has it."""
        row = self._line_row(start, end)
        row.get_by_label("Show Relation Labels").click()
        row.locator(".lsf-relation-meta button").click()
        for name in types:
            self.page.get_by_test_id(f"select-option-{name}").click()
        self.page.keyboard.press("Escape")

    def submit(self):
        with self.page.expect_response(
            lambda r: "/annotations" in r.url and r.request.method == "POST"
        ) as sent:
            self.page.get_by_test_id("bottombar-submit-button").click()
        assert sent.value.ok, sent.value.text()
        return sent.value.json()

    def _choose(self, label):
        self.page.locator(".lsf-label__text").get_by_text(label, exact=True).click()

    def _line_row(self, *ends):
        """The Relations list calls mentions by their numbers, and shows a row's buttons under the mouse."""
        self.page.locator("#Relations-draggable").click()
        row = self.page.locator(".lsf-relations__item")
        for words in ends:
            number = self.highlight(words).first.get_attribute("data-label").partition(":")[0]
            row = row.filter(has=self.page.get_by_text(number, exact=True))
        row.hover()
        return row
