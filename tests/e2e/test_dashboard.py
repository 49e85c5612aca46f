"""The dashboard in a browser, against a running server. No Label Studio is needed."""

import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions import lifecycle
from backend.settings import Settings
from backend.store import Store
from backend.web import create_app
from tests.backend.curators import FIRST, SECOND, TEXT, share
from tests.backend.requests import FakeProject
from tests.processes import Installation

EMPTY = {
    "Overview": "No task has been reviewed yet",
    "Models": "Nothing has been trained for this project yet",
    "Terms": "No term has been taught yet",
    "Agreement": "No task has two annotations yet",
    "Disagreements": "No disagreements",
    "Audit": "Nothing to audit yet",
    "Publish": "Nothing to publish yet",
    "Try the model": "The text is not stored",
}
FILLED = {
    "Overview": "What curators did with the suggestions",
    "Models": "Comes with Curaloop",
    "Terms": "zorblat",
    "Agreement": "Curators 7 and 12",
    "Disagreements": "1 span agreed, 4 spans in question",
    "Audit": "The span starts or ends inside a word",
    "Publish": "Documents: 3.",
    "Settings": "Blind tasks",
}
CUT_OFF = """[...document.querySelectorAll("html, .card, .scroll")]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText.slice(0, 40))"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("dashboard") / "home")
    with installation.serving("--no-worker"), Store(Settings(home=installation.home)) as store:
        yield installation, SuggestionService(store)


@pytest.fixture
def project(served, page):
    """A new project, with the browser on its overview. No page may log an error, such as a blocked style."""
    installation, suggester = served
    client = create_app(suggester.store, suggester=suggester).test_client()
    made = FakeProject(client, suggester.store, id=client.get("/").text.count('class="card"') + 1)
    made.setup()
    errors, requests = [], []
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.on("request", lambda request: requests.append(request.url))
    expect.set_options(timeout=60_000)
    page.goto(installation.url)
    page.get_by_role("link", name=f"Project {made.id}", exact=True).click()
    yield made
    assert errors == []
    assert all(url.startswith(installation.url) for url in requests)


def visit(page, tab):
    page.get_by_role("navigation", name="Pages", exact=True).get_by_role("link", name=tab, exact=True).click()
    expect(page.locator("[aria-current=page]")).to_have_text(tab)
    return page.get_by_role("main")


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError("The keyboard does not reach it.")


def download(page):
    with page.expect_download() as started:
        visit(page, "Publish").get_by_label("provenance").check()
        page.get_by_role("button", name="Download").click()
    with zipfile.ZipFile(started.value.path()) as archive:
        [corpus] = [name for name in archive.namelist() if name.endswith(".jsonl")]
        return json.loads(archive.read(corpus)), archive.read("DATASHEET.md").decode()


def test_each_page_has_an_empty_state_and_then_shows_the_work(page, project):
    for tab, words in EMPTY.items():
        expect(visit(page, tab)).to_contain_text(words)
    share(project, TEXT, FIRST, SECOND)
    project.correct("Aspirin for the zorblat.", add=[("zorblat", "Disease")])
    project.annotate("He has hepatitis.", ("hepat", "Disease"))
    for width in (1024, 390):
        page.set_viewport_size({"width": width, "height": 800})
        for tab, words in FILLED.items():
            expect(visit(page, tab)).to_contain_text(words)
            assert page.evaluate(CUT_OFF) == [], (tab, width)
        assert visit(page, "Terms").get_by_role("link", name="severe asthma").bounding_box()["height"] < 30


def test_merge_made_by_keyboard_is_what_is_published(page, project, served):
    share(project, TEXT, FIRST, SECOND)
    main = visit(page, "Disagreements")
    expect(main.locator(".text").first.locator("mark:not(.quiet)")).to_have_text(
        ["severe asthma", "rash", "gout"]
    )
    expect(main.locator("mark.bare")).to_have_text(["gout", "rash"])
    for box in main.get_by_role("checkbox").all()[:3]:
        tab_to(page, box)
        page.keyboard.press("Space")
    tab_to(page, main.get_by_role("button", name="Keep what is ticked"))
    page.keyboard.press("Enter")
    expect(main).to_contain_text("Every disagreement is settled")

    document, sheet = download(page)
    assert [TEXT[s["start"] : s["end"]] for s in document["spans"]] == [
        "Aspirin",
        "severe asthma",
        "rash",
        "gout",
    ]
    assert document["spans"][-1]["provenance"]["curators"] == ["curator-B"]
    assert "Of those, 1 had an adjudication." in sheet
    assert served[0].exported(project.id, "--provenance") == [document]

    visit(page, "Disagreements").get_by_role("link", name="Settled").click()
    main.get_by_role("button", name="Choose curator 12").click()
    expect(main).to_contain_text("The decision is recorded")
    assert [TEXT[s["start"] : s["end"]] for s in download(page)[0]["spans"]] == [words for words, _ in SECOND]


def test_forgotten_term_is_no_longer_found_in_pasted_text(page, project):
    def found():
        visit(page, "Try the model").get_by_role("textbox").fill("The zorblat.\nHe has asthma.")
        page.get_by_role("button", name="Find spans").click()
        return page.locator("#result mark")

    project.annotate("A zorblat.", ("zorblat", "Disease"))
    expect(found()).to_have_text(["zorblat", "asthma"])
    visit(page, "Terms").get_by_role("link", name="zorblat").click()
    expect(page.get_by_role("main")).to_contain_text("Evidence from 1 annotation")
    page.get_by_role("button", name="Forget").click()
    expect(page.get_by_role("status")).to_contain_text("forgotten")
    expect(found()).to_have_text(["asthma"])


def test_buttons_promote_roll_back_and_ask_for_training(page, project, served):
    tagger = served[1].models.open("starter")
    version = lifecycle.register(project.store, tagger, project=project.stored, parent="starter")
    main = visit(page, "Models")
    main.get_by_role("link", name=version).click()
    expect(main).to_contain_text("What changed from starter")
    main.get_by_role("button", name="Promote this version").click()
    row = main.get_by_role("row", name=re.compile(f"^{version}"))
    expect(row).to_contain_text("Serving")
    main.get_by_role("button", name="Roll back to starter").click()
    expect(row).to_contain_text("Rolled back")
    main.get_by_role("button", name="Train now").click()
    expect(main).to_contain_text("Due now (requested)")
    assert project.stored.training_requested_at


def test_similar_phrases_are_accepted_and_rejected_by_keyboard(page, project):
    project.annotate("Nausea, vomiting, dizziness, fatigue and rash.", ("Nausea", "Disease"))
    visit(page, "Terms").get_by_label("Seeds").press("Enter")
    rows = page.locator("tbody tr")
    expect(rows.first).to_be_focused()
    accepted, rejected, undone, left = rows.locator("th").all_inner_texts()
    for key in ("a", "r", "a", "u", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("Your answers are saved")
    assert set(rows.locator("th").all_inner_texts()) == {undone, left}
    page.get_by_text("Rejected as Disease: 1").click()
    page.get_by_role("button", name=f"Restore “{rejected}”").click()
    expect(rows).to_have_count(3)
    expect(visit(page, "Terms").get_by_role("row", name=accepted)).to_contain_text("Pinned")
