import json
import threading
from urllib.parse import urlsplit

import lxml.html
import pytest

from backend.domain.learning.versions import Decision
from backend.jobs.training import train_project
from backend.loop import projects
from backend.loop.suggesters.from_file import SUGGESTED, suggestion_record
from backend.loop.versions import lifecycle
from backend.settings import Settings
from backend.store import Store
from backend.store.training import registry, runs
from backend.web import create_app
from backend.web.dashboard import overview, report_cache
from backend.web.dashboard.checking import audit
from corpora import Document, Span
from model.card import starter_version
from tests.backend.curators import FIRST, SECOND, TEXT, share
from tests.backend.genes import annotate_genes
from tests.backend.requests import FakeProject, config_with, mentions, region

PAGES = ["", "/models", "/terms", "/agreement", "/disagreements", "/audit", "/publish", "/try", "/settings"]


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    monkeypatch.setattr(report_cache, "PATIENCE_SECONDS", 120)


def parsed(response, status=200):
    assert (response.status_code, response.mimetype) == (status, "text/html"), response.text
    return lxml.html.fromstring(response.text)


def words(response, status=200):
    return " ".join(parsed(response, status).find(".//main").text_content().split())


def crawl(client):
    """Every page of the dashboard that links lead to."""
    pages, waiting = {}, ["/"]
    while waiting:
        if (url := waiting.pop()) not in pages and not url.endswith("/curate"):
            pages[url] = page = parsed(client.get(url))
            links = (link.partition("#")[0] for link in page.xpath("//a/@href"))
            waiting += [urlsplit(url).path + x if x[0] == "?" else x for x in links if x[:1] in ("/", "?")]
    return pages


def test_empty_installation_says_how_to_start(client):
    assert "curaloop connect" in words(client.get("/"))


@pytest.mark.parametrize("language", ["en", "es"])
def test_every_page_of_an_empty_project_opens(client, project, language):
    project.setup(json.dumps({"language": language}))
    pages = crawl(client)
    assert {f"/projects/1{page}" for page in PAGES} <= set(pages)
    assert pages["/projects/1/models"].xpath("//li/code/text()") == ["curaloop worker"]


def test_users_text_stays_text_and_nothing_comes_from_elsewhere(client, project):
    label, text = "<i>L", 'A <script>x</script> "gout" \ud83d \x00 {{ 7*7 }} & <img src=y> 😀 rash'
    project.config = config_with("&lt;i&gt;L")
    task = project.add({"text": text, "id": "<u>doc"})
    for curator, marks in ((1, ["<script>x</script>", "<img src=y> "]), (2, ["rash"])):
        event = project.submission(task, [region(text, mark, label) for mark in marks], completed_by=curator)
        event["project"]["title"] = "<b>Title`<s>`"
        project.send(event)
    pages = crawl(client) | {
        "trial": parsed(client.post("/projects/1/try", data={"text": "</textarea><b>rash"}))
    }
    assert "<script>x</script>" in pages["/projects/1/disagreements"].text_content()
    assert any(url.startswith("/projects/1/term?") for url in pages)
    for page in pages.values():
        assert not page.xpath("//script | //b | //i | //u | //s | //main//img | //*[@style]")
        assert all(url.startswith("/static/") for url in page.xpath("//link/@href | //@src"))


@pytest.mark.parametrize("browser_url", [None, "https://studio.example"])
def test_tasks_link_to_label_studio(tmp_path, browser_url):
    settings = {"label_studio_browser_url": browser_url} if browser_url else {}
    with Store(Settings(home=tmp_path, **settings)) as store:
        client = create_app(store).test_client()
        task = share(FakeProject(client, store), TEXT, FIRST, SECOND)
        links = parsed(client.get("/projects/1/disagreements")).xpath("//a/@href")
    assert f"{browser_url or 'http://localhost:8080'}/projects/1/data?task={task}" in links


def test_pages_are_behind_the_password_and_record_who_decided(tmp_path):
    with Store(Settings(home=tmp_path, auth_user="ada", auth_password="secret")) as store:
        client = create_app(store).test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = "Basic YWRhOnNlY3JldA=="
        share(FakeProject(client, store), TEXT, FIRST, SECOND)
        client.post("/projects/1/disagreements/1", data={"revision": [1, 2], "choose": 1})
        assert "Settled by ada" in words(client.get("/projects/1/disagreements?show=settled"))
        del client.environ_base["HTTP_AUTHORIZATION"]
        for url in ("/", "/try", "/projects/1/export", *(f"/projects/1{page}" for page in PAGES)):
            response = client.get(url)
            assert (response.status_code, response.www_authenticate.type) == (401, "basic")


def test_another_site_cannot_press_a_button(client, project):
    project.setup()
    assert "other sites" in words(
        client.post("/projects/1/train", headers={"Origin": "https://other.example"}), 403
    )
    assert project.stored.training_requested_at is None
    assert "Training is requested" in words(client.post("/projects/1/train", follow_redirects=True))
    assert project.stored.training_requested_at


@pytest.mark.parametrize(
    ("url", "status", "message"),
    [
        ("/projects/9", 404, "Project 9 is not known"),
        (f"/projects/{2**63}", 404, "not found"),
        ("/projects/1/models/v9", 404, "no model v9"),
        ("/projects/1/disagreements/5", 404, "nothing to settle"),
        ("/projects/1/term?key=%00", 404, "has not learned"),
        ("/projects/1/audit?kind=odd", 422, "no kind of finding"),
        ("/projects/1/terms?state=odd", 422, "not 'odd'"),
        ("/projects/1/terms?page=x", 200, "Aspirin"),
        ("/projects/1/export?to=pdf", 422, "no format 'pdf'"),
        ("/projects/1/export?to=brat&provenance=on", 422, "no place for provenance"),
        ("/projects/1/export?splits=50/50", 422, "add up to 100"),
        ("/projects/1/export?as_of=2001-01-01", 422, "no reviewed work to export as of 2001-01-01"),
    ],
)
def test_mistaken_address_gets_a_page_that_explains(client, project, url, status, message):
    project.annotate(TEXT, *FIRST)
    assert message in words(client.get(url, headers={"Accept": "text/html"}), status)


def test_protocol_errors_stay_json(client):
    assert client.get("/predict", headers={"Accept": "text/html"}).json["error"]
    assert client.get("/nowhere", headers={"Accept": "*/*"}).json["error"]


def test_unreachable_model_store_gives_503_as_a_page_and_as_json(client, project, suggester, monkeypatch):
    def refuse(version):
        raise OSError("The bucket is down.")

    monkeypatch.setattr(suggester.models, "open", refuse)
    project.annotate(TEXT, *FIRST)
    assert "model store cannot be used" in words(client.get("/projects/1/audit"), 503)
    body = {
        "project": project.name,
        "label_config": project.config,
        "tasks": [{"id": 9, "data": {"text": "A."}}],
    }
    response = client.post("/predict", json=body)
    assert (response.status_code, "model store" in response.json["error"]) == (503, True)
    monkeypatch.delattr(suggester.models, "open")
    assert "Checked: 1 document" in words(client.get("/projects/1/audit"))


def test_long_list_is_paged_and_keeps_its_filter(client, project):
    names = [f"zorb{number}" for number in range(100, 160)]
    project.annotate(" ".join([*names, "gout"]), *((name, "Disease") for name in [*names, "gout"]))
    first = parsed(client.get("/projects/1/terms?search=ZORB"))
    second = parsed(client.get("/projects/1/terms" + first.xpath("//a[@rel='next']/@href")[0]))
    assert [name for page in (first, second) for name in page.xpath("//tbody/tr/th/a[1]/text()")] == names
    assert "51 to 60 of 60" in words(client.get("/projects/1/terms?search=zorb&page=99"))


def test_forgetting_and_pinning_change_the_next_suggestion(client, project):
    project.annotate("The zorblat.", ("zorblat", "Disease"))
    project.correct("He has asthma.", remove=["asthma"])
    assert project.suggested("The zorblat has asthma.") == [("zorblat", "Disease")]
    for key, ruling in (("zorblat", "forgotten"), ("asthma", "pinned")):
        client.post("/projects/1/terms", data={"key": key, "label": "Disease", "ruling": ruling})
    assert project.suggested("The zorblat has asthma.") == [("asthma", "Disease")]
    assert "Rejected it He has asthma." in words(client.get("/projects/1/term?key=asthma&label=Disease"))


def test_decision_on_annotations_that_have_since_changed_is_refused(client, project):
    task = share(project, TEXT, FIRST, SECOND)
    project.submit(task, [], completed_by=3)
    response = client.post("/projects/1/disagreements/1", data={"revision": [1, 2], "keep": 0})
    assert "have changed" in words(response, 409)
    assert mentions(project.exported()[0]) == []


def test_refused_merge_keeps_the_ticks(client, project):
    share(project, TEXT, FIRST, SECOND)
    page = parsed(client.post("/projects/1/disagreements/1", data={"revision": [1, 2], "keep": [0, 1]}), 422)
    assert page.xpath("//input[@checked]/@value") == ["0", "1"]


def test_trial_uses_taught_terms_stores_nothing_and_has_a_limit(client, project):
    project.annotate("The zorblat.", ("zorblat", "Disease"))
    before = project.stored
    for url, found in (("/try", ["asthma"]), ("/projects/1/try", ["zorblat", "asthma"])):
        assert (
            parsed(client.post(url, data={"text": "The zorblat has asthma."})).xpath("//mark/text()") == found
        )
    assert project.stored == before
    assert "takes 20,000" in words(client.post("/try", data={"text": "x" * 20_001}), 422)
    assert "Paste some text" in words(client.post("/try", data={"text": " "}), 422)


def test_slow_report_holds_nothing_up_and_the_last_one_shows_meanwhile(client, project, monkeypatch):
    go, real = threading.Semaphore(0), overview.progress
    monkeypatch.setattr(overview, "progress", lambda *given: go.acquire(timeout=60) and real(*given))

    def visit(*, waiting):
        monkeypatch.setattr(report_cache, "PATIENCE_SECONDS", 0.01 if waiting else 120)
        if not waiting:
            go.release()
        return client.get("/projects/1")

    project.annotate(TEXT, *FIRST)
    first = visit(waiting=True)
    assert (first.status_code, first.headers["Refresh"]) == (202, "2")
    assert all(part in " ".join(first.text.split()) for part in ("1 of 1 task reviewed", "Last sync"))
    assert "3 spans" in words(visit(waiting=False))
    project.annotate("Gout.", ("Gout", "Disease"))
    assert all(part in words(visit(waiting=True)) for part in ("3 spans", "Newer work is being counted"))
    assert "4 spans" in words(visit(waiting=False))


@pytest.mark.slow
def test_trained_version_is_compared_rolled_back_and_promoted(client, store):
    project = FakeProject(client, store, config=config_with("Locus"))
    annotate_genes(project, 20)
    annotate_genes(project, 4, held_out=True)
    version = train_project(store, project.stored).version
    page = words(client.get(f"/projects/1/models/{version}"))
    assert all(
        part in page for part in ("Serving", "What changed from starter", "Now right: 4", "Now wrong: 0")
    )
    assert parsed(client.get("/projects/1")).xpath("//circle/title")
    assert client.post("/projects/1/rollback", data={"to": "starter"}).status_code == 303
    assert "Nothing was rolled back" in words(
        client.post("/projects/1/rollback", data={"to": "starter"}), 409
    )
    assert project.predict(project.add("One."))["model_version"] == starter_version()
    FakeProject(client, store, id=2).setup()
    assert client.post(f"/projects/2/models/{version}/promote").status_code == 404
    client.post(f"/projects/1/models/{version}/promote")
    assert project.predict(project.add("Two."))["model_version"] == version


def test_purged_project_shows_nothing_when_its_id_comes_again(client, project, store):
    share(project, TEXT, FIRST, SECOND)
    assert "Aspirin" in words(client.get("/projects/1/disagreements"))
    projects.purge(store, 1)
    project.setup()
    assert "No disagreements" in words(client.get("/projects/1/disagreements"))


def test_work_on_a_files_own_suggestions_leads_to_no_dead_link(client, project):
    record = suggestion_record(Document("A room.", spans=(Span(2, 6, "Disease"),)))
    task = project.add({"text": "A room.", SUGGESTED: record})
    project.submit(task, project.predict(task)["result"])
    assert "A file's own" in crawl(client)["/projects/1"].text_content()


def test_model_promoted_by_hand_is_shown_so_with_the_documents_behind_its_score(
    client, project, store, suggester
):
    project.annotate("Gout.", ("Gout", "Disease"))
    version = lifecycle.register(
        store, suggester.models.open("starter"), project=project.stored, parent="starter"
    )
    scores = {"tp": 4, "fp": 0, "fn": 0, "precision": 1, "recall": 1, "f1": 1}
    figures = {"held_out": 3, "corrections": 20, "candidate": scores, "serving": scores}
    with store.write() as session:
        registry.decide(session, project.stored.id, Decision("rejected", version, "starter", "No.", figures))
        run = runs.start(session, project.stored.id, kind="update", cause="requested", clock=0)
        runs.finish(session, run, "rejected", "No.", version=version)
    assert "Not promoted" in words(client.get("/projects/1"))
    client.post(f"/projects/1/models/{version}/promote")
    assert "Not promoted" not in words(client.get("/projects/1"))
    models = words(client.get("/projects/1/models"))
    assert ("100.0 on 3 documents" in models, models.count("and then promoted by hand")) == (True, 2)


def test_audit_has_the_model_read_every_document_when_asked(client, project, monkeypatch):
    monkeypatch.setattr(audit, "MOST_READ", 1)
    for text in ("Gout.", "Asthma."):
        project.annotate(text)
    [link] = parsed(client.get("/projects/1/audit")).xpath("//a[.='Have it read all']/@href")
    assert "read 1." in words(client.get("/projects/1/audit"))
    assert "read 2." in words(client.get(link))
