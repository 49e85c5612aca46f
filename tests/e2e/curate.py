"""The curator's page, worked with the keyboard and the mouse as a curator does."""

from playwright.sync_api import expect

# Where a drag over some characters of an element's text starts and ends. Offsets are the browser's, in UTF-16.
_ENDS = """([selector, start, end]) => {
    const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
    const [first, last] = [document.createRange(), document.createRange()];
    for (let node, passed = 0; (node = walker.nextNode()); passed += node.length) {
        for (const [range, at] of [[first, start - passed], [last, end - 1 - passed]]) {
            if (at < 0 || at >= node.length) continue;
            range.setStart(node, at);
            range.setEnd(node, at + 1);
        }
    }
    let pane = first.startContainer.parentElement;
    pane.scrollIntoView({block: 'nearest'});
    for (; pane; pane = pane.parentElement) {
        if (/auto|scroll/.test(getComputedStyle(pane).overflowY) || pane === document.scrollingElement) {
            pane.scrollTop += first.getBoundingClientRect().top - innerHeight / 3;
        }
    }
    const [one, other] = [first, last].map(range => [...range.getClientRects()].findLast(box => box.width));
    return [[one.left + 1, one.top + one.height / 2], [other.right - 1, other.top + other.height / 2]];
}"""


def ends_of(page, selector, start, end):
    """Scroll to these code points of an element's text, and give the points at their two ends."""
    text = page.text_content(selector)
    return page.evaluate(_ENDS, [selector, *(len(text[:at].encode("utf-16-le")) // 2 for at in (start, end))])


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


class CuratorsPage:
    def __init__(self, page, url, project):
        self.page, self.url = page, f"{url}/projects/{project}/curate"

    def open(self, task=None, *, token=None):
        self.page.goto(f"{self.url}?task={task}" if task else self.url)
        if token:
            self.sign_in(token)
        self.page.wait_for_selector("#text, .empty")
        return self.idle()

    def sign_in(self, token):
        self.page.get_by_label("Your Label Studio token").fill(token)
        self.page.keyboard.press("Enter")
        expect(self.page.locator("dialog")).to_have_count(0, timeout=90_000)
        self.idle()

    def idle(self):
        self.page.wait_for_selector("main[aria-busy=false]", state="attached")
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.idle()

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()
        self.idle()

    def select(self, words):
        start = self.page.text_content("#text").index(words)
        drag(self.page, *ends_of(self.page, "#text", start, start + len(words)))
        self.idle()

    def marked(self):
        return self.page.locator("#text mark").all_text_contents()

    def row(self, words):
        return self.page.locator("#concepts [role=row]", has=self.page.get_by_text(words, exact=True))

    def pair(self, *ends):
        found = self.page.locator("#relations [role=row]")
        for words in ends:
            found = found.filter(has=self.page.locator(".said").get_by_text(words, exact=True))
        return found
