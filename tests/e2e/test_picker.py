"""The concept picker in a real browser. Little of what it relies on is documented by Label Studio."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.editor import Editor
from tests.processes import Installation, eventually

TEXT = "Severe asthma was treated with aspirin. The asthma got worse, and the asthma came back."
LIVE = re.compile("interactive-annotating")
STATUS = "MESH:D013224"


@pytest.fixture(scope="module")
def curaloop(demo, tmp_path_factory):
    home = tmp_path_factory.mktemp("picker")
    installation = Installation(home, label_studio_url=demo.url, label_studio_token=demo.token)
    with installation.serving():
        yield installation


@pytest.fixture(scope="module")
def project(curaloop):
    return curaloop.json("connect", "--new", "The picker", "--retrain-after", 0)["id"]


@pytest.fixture
def open_text(demo, studio, project, page):
    def opened(text):
        [task] = studio.add_tasks(project, [text])
        editor.open_task(project, task)
        return editor

    editor = Editor(page, demo)
    return opened


@pytest.fixture
def submit(curaloop, studio, project):
    def submitted(editor):
        saved = editor.submit()
        task = str(saved["task"])
        [document] = eventually(
            lambda: [d for d in curaloop.exported(project, "--no-sync") if d["id"] == task]
        )
        # Each test is to start from the model's own suggestions, so what this one taught is taken back.
        studio.call("DELETE", f"annotations/{saved['id']}/")
        eventually(lambda: not curaloop.exported(project, "--no-sync"))
        text = document["text"]
        return [(text[s["start"] : s["end"]], s["label"], *s.get("concepts", ())) for s in document["spans"]]

    return submitted


def asthma(concept):
    mention = ("asthma", "Disease", concept)
    return [mention, ("aspirin", "Chemical", "MESH:D001241"), mention, mention]


def test_concept_corrected_once_by_a_misspelled_name_is_on_all_repeats(open_text, submit, page):
    editor = open_text(TEXT)
    editor.highlight("asthma").first.click()
    expect(page.locator(".picker")).to_contain_text("1. MESH:D001249 (Asthma)")
    editor.search("status asthmaticsu")
    expect(editor.concepts("asthma").last).to_have_value(f"{STATUS} (Status Asthmaticus)")

    page.get_by_test_id("bottombar-undo-button").click()
    expect(editor.concepts("asthma").last).to_have_value("MESH:D001249 (Asthma)")
    page.get_by_test_id("bottombar-redo-button").click()
    # Label Studio submits a label's key that lands in the picker as if Enter had been pressed.
    editor.highlight("asthma").first.click()
    page.press("input[name=find]", "2")
    assert submit(editor) == asthma(STATUS)


def test_labels_key_pressed_while_the_reply_is_on_its_way_stays_out_of_the_gold(open_text, submit, page):
    editor, held = open_text(TEXT), []
    page.route(LIVE, lambda route: held.append(route))
    editor.highlight("asthma").first.click()
    editor.search("status asthmaticus")
    eventually(lambda: page.wait_for_timeout(100) or held)
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("u")
    page.keyboard.press("2")
    expect(page.locator(".lsf-label_selected")).to_contain_text("Chemical")
    for route in held:
        route.continue_()
    page.unroute(LIVE)
    expect(editor.concepts("asthma").last).to_have_value(re.compile(STATUS))
    assert editor.labels() == ["Chemical"] * 4
    assert submit(editor) == asthma(STATUS)


def test_mouse_comes_back_and_name_is_resolved_at_submission_when_the_backend_hangs(open_text, submit, page):
    editor, held = open_text("She had asthma."), []
    page.route(LIVE, lambda route: held.append(route))
    editor.highlight("asthma").click()
    editor.search("status asthmaticus")
    page.wait_for_function(
        "getComputedStyle(document.querySelector('.picker'), '::before').display == 'block'"
        " && document.querySelector('.lsf-requesting') && !document.querySelector('input[name=find]').value"
    )
    expect(page.locator(".lsf-htx-richtext")).to_have_css("pointer-events", "auto")
    for route in held:
        route.fulfill(json={"errors": ["The backend is down."]})
    page.unroute(LIVE)
    page.route(LIVE, lambda route: route.fulfill(json={"errors": ["The backend is down."]}))
    expect(editor.concepts("asthma")).to_have_value("MESH:D001249 (Asthma)")
    assert submit(editor) == [("asthma", "Disease", STATUS)]


def test_new_span_brings_its_repeats_once_and_opening_a_task_asks_nothing(open_text, submit, page):
    asked = []
    page.on("request", lambda request: asked.append(request) if LIVE.search(request.url) else None)
    editor = open_text(
        "Aspirin was given in the green room. The green room was full. We left the green room."
    )
    page.get_by_text("Auto-Annotation").click()
    page.reload()
    editor.highlight("Aspirin").wait_for()
    with page.expect_response(LIVE):
        editor.mark("green room", "Disease")
    expect(editor.highlight("green room")).to_have_count(3)
    assert len(asked) == 1

    editor.highlight("green room").last.click()
    page.keyboard.press("Backspace")
    with page.expect_response(LIVE):
        editor.mark("full", "Disease")
    editor.highlight("green room").first.click()
    editor.search("gout")
    expect(editor.concepts("green room").last).to_have_value("MESH:D006073 (Gout)")
    spans = [span for span in submit(editor) if span[0] == "green room"]
    assert spans == [("green room", "Disease", "MESH:D006073")] * 2


def test_suggested_assertions_show_as_tags_and_one_key_changes_one(curaloop, demo, studio, page):
    project = curaloop.json("connect", "--new", "Cases", "--template", "case-reports")["id"]
    [task] = studio.add_tasks(project, ["He had no asthma. His father had epilepsy. Later he had asthma."])
    editor = Editor(page, demo)
    editor.open_task(project, task)
    tags = page.locator(".lsf-htx-richtext .htx-highlight").evaluate_all(
        "marks => marks.map(mark => getComputedStyle(mark, '::before').content.match(/\\w+/)[0])"
    )
    assert tags == ["Absent", "Family", "none"]
    editor.highlight("asthma").last.click()
    page.keyboard.press("e")
    expect(page.get_by_role("radio", name="Possible")).to_be_checked()
    editor.submit()
    [document] = eventually(lambda: curaloop.exported(project, "--no-sync"))
    assert [span["attributes"]["assertion"] for span in document["spans"]] == ["Absent", "Family", "Possible"]
