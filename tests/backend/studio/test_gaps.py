import os
from datetime import timedelta

import pytest

from backend.domain.clock import now
from backend.jobs.listening import listening
from backend.settings import Settings
from backend.store import Store, projects
from backend.studio.setup.doctor import examine
from backend.web import create_app
from tests.backend.label_studio import FakeStudio
from tests.backend.requests import FakeProject
from tests.processes import free_port

GAP = "a gap that no sync has covered"


@pytest.fixture
def studio(project):
    return FakeStudio(project)


def running(store):
    return listening(store, beside_studio=True)


def test_time_without_a_server_is_a_gap_until_a_whole_sync_covers_it(studio, store, tmp_path):
    with running(store):
        studio.annotate("gout", "gout")
        earlier = studio.export(tmp_path / "earlier.json")
        assert studio.warnings() == ""
    assert GAP in studio.warnings()
    with running(store):
        studio.sync(earlier, whole=True)
        file = studio.export(tmp_path / "export.json")
        studio.sync(file)
        assert GAP in studio.warnings()
        studio.sync(file, whole=True)
        assert studio.warnings() == ""
    with running(store):
        assert GAP in studio.warnings()
        studio.sync()
        assert studio.warnings() == ""


def test_fresh_copy_of_an_old_export_covers_no_gap(studio, store, tmp_path):
    with running(store):
        studio.annotate("gout", "gout")
        file = studio.export(tmp_path / "export.json")
        studio.annotate("mumps", "mumps")
    os.utime(file)
    studio.sync(file, whole=True)
    assert GAP in studio.warnings()


def test_sync_while_no_server_runs_covers_the_gap_for_a_while(studio, store, monkeypatch):
    with running(store):
        studio.annotate("gout", "gout")
    studio.sync()
    assert studio.warnings() == ""
    monkeypatch.setattr("backend.domain.projects.now", lambda: now() + timedelta(hours=1))
    assert GAP in studio.warnings()


def test_second_server_makes_no_gap(studio, store):
    with running(store):
        studio.annotate("gout", "gout")
        with running(store):
            pass
        assert studio.warnings() == ""


@pytest.fixture
def guarded(store, project):
    """The same installation, served with a password that Label Studio's webhook lacks."""
    project.setup()
    settings = {
        "auth_user": "me",
        "auth_password": "made-up",
        "public_url": f"http://127.0.0.1:{free_port()}",
    }
    with Store(Settings(**store.settings.model_dump() | settings)) as same:
        yield FakeProject(create_app(same).test_client(), same)


@pytest.mark.postgresql
def test_refused_webhook_shows_in_status_doctor_and_the_dashboard_with_its_cure(guarded, studio):
    event = guarded.submission(guarded.add("gout"), [])
    event["project"]["title"] = "Words of a stranger"
    assert guarded.client.post("/webhook", json=event).status_code == 401
    [check] = [check for check in examine(guarded.store, None) if check.name == "deliveries"]
    page = guarded.client.get("/projects/1", auth=("me", "made-up"), follow_redirects=True).text
    for told in (studio.warnings(), f"{check.found} {check.fix}", page):
        assert "work is being refused" in told
        assert "header Authorization" in told
        assert "stranger" not in told
    guarded.client.post("/webhook", json=event, auth=("me", "made-up"))
    assert "work is being refused" not in studio.warnings()
    assert GAP in studio.warnings()


def test_webhook_to_an_unknown_name_is_noted_with_its_own_cure(studio, project):
    project.setup()
    project.client.post("/webhook", json=project.event("PROJECT_UPDATED"), headers={"Host": "other.test"})
    assert "Set CURALOOP_PUBLIC_URL" in studio.warnings()


def test_refused_request_that_names_no_known_project_leaves_no_trace(guarded, store):
    other = guarded.event("PROJECT_UPDATED", project={"id": 2})
    for body in (other, [], {"project": 1}, {"project": {"id": 1, "created_at": "0001-01-01"}}):
        assert guarded.client.post("/webhook", json=body).status_code == 401
    assert guarded.client.post("/webhook", data=b"\xff{").status_code == 401
    with store.read() as session:
        [known] = projects.all_projects(session)
    assert (known.refusal, known.gap) == (None, None)
