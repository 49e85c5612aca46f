"""The curator's page in a real browser, against a real Label Studio, on an installation that has a password."""

import re

import pytest
from playwright.sync_api import expect

from backend.studio.setup.templates import template
from tests.deployment.proxy import tls_proxy
from tests.e2e.curate import CuratorsPage
from tests.e2e.editor import Editor
from tests.e2e.relay import relay
from tests.processes import ROOT, Installation, free_port

TEXT = (
    "Aspirin-induced asthma was seen in ten. Heparin-induced thrombocytopenia occurred in two. "
    "Caffeine was allowed in the green room. Gout was recorded, and the green room was full."
)
SHORT = "Aspirin caused asthma and gout."
ASPIRIN, HEPARIN, CAFFEINE = "MESH:D001241", "MESH:D006493", "MESH:D002110"
ASTHMA, STATUS, THROMBOCYTOPENIA, GOUT = "MESH:D001249", "MESH:D013224", "MESH:D013921", "MESH:D006073"
MARKUP = "<img src=x onerror=alert(1)>"
SIGN = "<i>Sign</i>"
CONTROLS = """
<Choices name="assertion" toName="text" perRegion="true"><Choice value="Absent"/></Choices>
<Choices name="design" toName="text"><Choice value="Trial"/><Choice value="Review"/></Choices>
<TextArea name="note" toName="text"/></View>"""
CORRECTED = {
    "mentions": [
        ("Aspirin", "Chemical", ASPIRIN),
        ("asthma", "Disease", STATUS),
        ("Heparin", "Chemical", HEPARIN),
        ("thrombocytopenia occurred", "Disease", THROMBOCYTOPENIA),
        ("green room", "Chemical", CAFFEINE),
        ("Gout", "Disease", GOUT),
        ("green room", "Chemical", CAFFEINE),
    ],
    "relations": [("Association", HEPARIN, THROMBOCYTOPENIA), ("Negative_Correlation", CAFFEINE, GOUT)],
}
ANSWERS = {"assertion": ["Absent"], "design": ["Trial"], "note": ["Ask again."]}


@pytest.fixture(scope="module")
def between(demo):
    with relay(demo.url) as server:
        yield server


@pytest.fixture(scope="module")
def curaloop(demo, between, tmp_path_factory):
    settings = {"label_studio_url": between.url, "label_studio_token": demo.token}
    lead = {"auth_user": "lead", "auth_password": "the lead's password"}
    installation = Installation(tmp_path_factory.mktemp("page") / "home", **settings, **lead)
    with installation.serving("--no-worker"):
        yield installation


@pytest.fixture(scope="module")
def project(curaloop, studio, tmp_path_factory):
    terms = tmp_path_factory.mktemp("terms") / "signs.obo"
    terms.write_text(f"format-version: 1.2\n\n[Term]\nid: SIGN:0000001\nname: Pallor {MARKUP}\n")
    curaloop.run("dictionary", "import", terms, "--name", "signs", "--label", SIGN)
    label = '<Label value="&lt;i&gt;Sign&lt;/i&gt;" background="#999999"/></Labels>'
    config = template("biored").replace("</Labels>", label).rpartition("</View>")[0] + CONTROLS
    id = studio.new_project(config=config)
    curaloop.run("connect", "--project", id, "--retrain-after", 0, "--vocabulary", f"{SIGN}=signs")
    return id


@pytest.fixture
def add(studio, project):
    """Deleting a task takes back what it taught, so that each test starts from the model's own suggestions."""
    yield lambda *texts: studio.add_tasks(project, texts)[0]
    for task in studio.tasks(project):
        studio.call("DELETE", f"tasks/{task['id']}/")


@pytest.fixture
def tab(page, curaloop, project):
    """No script may fail, or ask another server for anything."""
    errors, asked = [], []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda said: errors.append(said.text) if "Content Security" in said.text else None)
    page.on("request", lambda request: asked.append(request.url))
    expect.set_options(timeout=60_000)
    yield CuratorsPage(page, curaloop.url, project)
    assert errors == []
    assert [url for url in asked if not url.startswith(curaloop.url)] == []


@pytest.fixture
def exported(curaloop, project):
    def of(task):
        [document] = [d for d in curaloop.exported(project, "--no-sync") if d["id"] == str(task)]
        text, spans = document["text"], {span["id"]: span for span in document["spans"]}
        mentions = [(text[s["start"] : s["end"]], s["label"], *s.get("concepts", ())) for s in spans.values()]
        relations = [
            (line["type"], *sorted(spans[end]["concepts"][0] for end in line["arguments"]))
            for line in document.get("relations", ())
        ]
        return {"mentions": mentions, "relations": sorted(relations)}

    return of


def annotations(studio, task):
    return studio.call("GET", f"tasks/{task}/")["annotations"]


def marked(annotation):
    return [item["value"]["text"] for item in annotation["result"] if item["type"] == "labels"]


def answers(annotation):
    values = {item["from_name"]: item["value"] for item in annotation["result"] if "value" in item}
    return {name: values[name].get("choices") or values[name]["text"] for name in ANSWERS}


def remove(tab, words):
    tab.page.locator("#text mark", has_text=words).click()
    tab.press("Delete")


def test_whole_task_by_keyboard_and_the_next_comes_at_once(tab, add, demo, studio, exported):
    def go_to(words):
        tab.press("/", *words, "Enter", "Enter")

    def go_to_pair(*ends):
        number = int(tab.pair(*ends).get_attribute("id").removeprefix("pair-"))
        tab.press("r", *["ArrowUp"] * tab.pair().count(), *["ArrowDown"] * number)

    task = add(TEXT, SHORT)
    tab.open(task, token=demo.token)
    go_to("asthma")
    tab.press("Enter", *"status asthmaticus", "Enter", "q")
    go_to("thrombo")
    tab.press("Shift+ArrowRight")
    go_to("caffeine")
    tab.press("Delete", "Control+z", "Control+y")
    tab.press("/", *"green room", "Enter", "2", "Enter", *"D002110", "Enter", "l")
    go_to("gout")
    tab.press("3")
    go_to_pair("Aspirin", "asthma")
    tab.press("n")
    go_to_pair("Heparin", "thrombocytopenia occurred")
    tab.press("1", "w", "a")
    tab.page.keyboard.type("Ask again.")
    tab.press("Control+Enter")
    expect(tab.page.locator("#text")).to_have_text(SHORT)
    assert exported(task) == CORRECTED
    [saved] = annotations(studio, task)
    assert answers(saved) == ANSWERS
    assert saved["lead_time"] > 0.5

    tab.press("Control+ ")
    expect(tab.page.get_by_text("No task is waiting for you")).to_be_visible()
    assert [skip["was_cancelled"] for skip in annotations(studio, task + 1)] == [True]


def test_whole_task_by_mouse_is_unchanged_by_a_save_on_either_screen(
    tab, add, demo, studio, project, exported
):
    def choose(words, name):
        tab.row(words).locator(".concept").click()
        tab.page.get_by_role("combobox").fill(name)
        tab.page.locator("#offers[aria-busy=false]").get_by_text(name, exact=True).click()

    task, page = add(TEXT), tab.page
    tab.open(token=demo.token)
    choose("asthma", "Status Asthmaticus")
    tab.click("Absent")
    tab.select("thrombocytopenia occurred")
    tab.click("Disease")
    tab.click("Remove Caffeine")
    tab.click("Undo")
    tab.click("Redo")
    tab.select("green room")
    tab.click("Chemical")
    choose("green room", "Caffeine")
    tab.click("Relate green room")
    tab.row("Gout").locator(".said").click()
    tab.click("Negative Correlation", page.get_by_role("group", name="Types of relation"))
    tab.pair("Aspirin", "asthma").get_by_role("checkbox").click()
    tab.click("Association", tab.pair("Heparin", "thrombocytopenia occurred"))
    tab.click("Trial")
    page.get_by_label("note").fill("Ask again.")
    tab.click("Submit")
    assert exported(task) == CORRECTED

    editor = Editor(page.context.new_page(), demo)
    editor.open_task(project, task)
    # Its Update button waits for a change.
    for name in ("Review", "Trial"):
        editor.page.locator(f"input[name={name}]").click()
    with editor.page.expect_response(lambda r: "/annotations/" in r.url and r.request.method == "PATCH"):
        editor.page.get_by_test_id("bottombar-update-button").click()
    editor.page.close()
    [saved] = annotations(studio, task)
    tab.click("Back")
    page.get_by_role("button", name=f"Task {task}").click()
    expect(page.get_by_text("Submitted before")).to_be_visible()
    assert (exported(task), answers(saved)) == (CORRECTED, ANSWERS)

    for name in ("Review", "Update", "Back"):
        tab.click(name)
    page.get_by_role("button", name=f"Task {task}").click()
    for name in ("Trial", "Update"):
        tab.click(name)
    [again] = annotations(studio, task)
    assert again["updated_at"] > saved["updated_at"]
    assert (exported(task), answers(again)) == (CORRECTED, ANSWERS)


def test_unsent_work_survives_a_reload_and_a_second_tab_saves_only_when_told(
    tab, add, demo, studio, curaloop, project
):
    task = add(SHORT)
    tab.open(task, token=demo.token)
    other = CuratorsPage(tab.page.context.new_page(), curaloop.url, project).open(task)
    remove(tab, "gout")
    remove(other, "asthma")
    assert tab.open(task).marked() == ["Aspirin", "asthma"]
    tab.press("Control+Enter")
    other.press("Control+Enter")
    expect(other.page.get_by_role("dialog")).to_contain_text("saved meanwhile")
    assert list(map(marked, annotations(studio, task))) == [["Aspirin", "asthma"]]
    other.click("Save mine over it")
    assert list(map(marked, annotations(studio, task))) == [["Aspirin", "gout"]]


@pytest.mark.parametrize("fault", ["down", "down once it has saved"])
def test_save_while_label_studio_goes_down_says_so_and_loses_nothing(tab, add, demo, studio, between, fault):
    task = add(SHORT)
    tab.open(task, token=demo.token)
    remove(tab, "gout")
    between.fault = fault
    try:
        tab.press("Control+Enter")
    finally:
        between.fault = None
    expect(tab.page.get_by_role("alert")).to_contain_text(re.compile("Not saved.*Your work is kept"))
    assert len(annotations(studio, task)) == (fault != "down")
    tab.press("Control+Enter")
    expect(tab.page.get_by_role("alert")).to_have_count(0)
    assert list(map(marked, annotations(studio, task))) == [["Aspirin", "asthma"]]


def test_second_curator_sees_only_their_own_and_goes_on_when_their_token_ends(
    tab, add, demo, studio, curaloop, project
):
    task, page, asked = add(SHORT), tab.page, []
    studio.submit(
        task, [{"from_name": "note", "to_name": "text", "type": "textarea", "value": {"text": ["Mine"]}}]
    )
    account = studio.new_curator()
    token = account.new_token()
    page.on("request", lambda request: asked.append(request))
    tab.open(task, token=token)
    assert tab.marked() == ["Aspirin", "asthma", "gout"]
    assert not any("Mine" in request.response().text() for request in asked if "/tasks/" in request.url)
    key = {"X-Curaloop-Key": page.evaluate("localStorage.getItem('curaloop key')")}
    for path in ("/", f"/projects/{project}", "/metrics"):
        assert page.request.get(curaloop.url + path, headers=key).status == 401

    remove(tab, "gout")
    account.revoke(token)
    tab.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("It may have expired")
    tab.sign_in(renewed := account.new_token())
    tab.press("Control+Enter")
    first, second = sorted(annotations(studio, task), key=lambda annotation: annotation["id"])
    assert marked(second) == ["Aspirin", "asthma"]
    assert first["completed_by"] != second["completed_by"]

    in_browser = [*(request.url for request in asked), str(page.context.storage_state())]
    files = [*curaloop.home.rglob("*"), *demo.folder.glob("*.log")]
    kept = [path.read_bytes() for path in files if path.is_file()] + [words.encode() for words in in_browser]
    assert any(SHORT.encode() in content for content in kept)
    assert not any(secret.encode() in content for content in kept for secret in (token, renewed))


def test_sign_in_and_save_behind_a_tls_proxy(browser, add, demo, studio, curaloop, project, tmp_path):
    task, public = add(SHORT), f"https://127.0.0.1:{free_port()}"
    with (
        tls_proxy(tmp_path / "proxy", public, curaloop.url),
        browser.new_context(ignore_https_errors=True) as context,
    ):
        CuratorsPage(context.new_page(), public, project).open(task, token=demo.token).press("Control+Enter")
        assert [(cookie["secure"], cookie["httpOnly"]) for cookie in context.cookies()] == [(True, True)]
    assert list(map(marked, annotations(studio, task))) == [["Aspirin", "asthma", "gout"]]


def test_emoji_shift_no_mention_and_markup_stays_text(tab, add, demo, exported):
    text = f"🙂👩‍🔬 {MARKUP}\r\n𝛽 <b>wan</b> after 🙂 aspirin."
    task, page = add(text), tab.page
    tab.open(task, token=demo.token)
    assert page.text_content("#text") == text
    tab.select("wan")
    tab.click(SIGN)
    tab.press("Enter", *"pallor")
    expect(page.get_by_role("option").first).to_contain_text(f"Pallor {MARKUP}")
    tab.press("Enter")
    expect(tab.row("wan")).to_contain_text(f"{SIGN}Pallor {MARKUP}")
    assert page.locator("main :is(img, i), #text b").count() == 0
    tab.press("Control+Enter")
    assert exported(task)["mentions"][-2:] == [
        ("wan", SIGN, "SIGN:0000001"),
        ("aspirin", "Chemical", ASPIRIN),
    ]


def test_section_with_300_mentions_is_corrected_by_its_rows(tab, add, demo, exported):
    drugs = [
        "aspirin",
        "heparin",
        "cisplatin",
        "warfarin",
        "lithium",
        "morphine",
        "cocaine",
        "digoxin",
        "ethanol",
        "caffeine",
    ]
    ills = [
        "asthma",
        "gout",
        "hepatitis",
        "anemia",
        "epilepsy",
        "psoriasis",
        "pneumonia",
        "melanoma",
        "migraine",
        "glaucoma",
    ]
    task = add("\n".join(f"Giving {drugs[n % 10]} caused {ills[n // 15]} in week {n}." for n in range(150)))
    tab.open(task, token=demo.token)
    assert len(tab.marked()) == 300
    tab.click("Remove gout")
    tab.row("asthma").locator(".concept").click()
    tab.press(*"D013224", "Enter")
    tab.select("week 149")
    tab.press("1", "Control+Enter")
    mentions = exported(task)["mentions"]
    assert (len(mentions), mentions.count(("asthma", "Disease", STATUS))) == (286, 15)
    assert mentions[-1][:2] == ("week 149", "Disease")


def test_axe_finds_nothing_in_light_or_dark(tab, add, demo):
    def check():
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            found = page.evaluate("axe.run()")["violations"]
            assert [
                (rule["id"], node["html"], node["failureSummary"]) for rule in found for node in rule["nodes"]
            ] == []

    task, page = add(TEXT), tab.page
    page.set_viewport_size({"width": 1024, "height": 720})
    page.goto(f"{tab.url}?task={task}")
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text())
    expect(page.get_by_role("dialog")).to_be_visible()
    check()
    tab.sign_in(demo.token)
    for keys in ((), ("Enter",), ("Escape", "r")):
        tab.press(*keys)
        check()
    assert page.evaluate("document.documentElement.scrollWidth") == 1024
