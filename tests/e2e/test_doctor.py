import json

import pytest

from backend.settings import Settings
from backend.store import Store
from backend.studio.setup.doctor import examine
from tests.processes import Installation, eventually, free_port


@pytest.fixture(scope="module")
def connected(demo, studio, tmp_path_factory):
    settings = {"label_studio_url": demo.url, "label_studio_token": demo.token}
    curaloop = Installation(
        tmp_path_factory.mktemp("home"), auth_user="me", auth_password="made-up", **settings
    )
    project = studio.new_project(["She had asthma."])
    with curaloop.serving():
        curaloop.run("connect", "--project", project)
        yield curaloop, project


def faults(curaloop, project, **changed):
    with Store(Settings(**curaloop.settings | changed)) as store:
        found = [check for check in examine(store, project) if check.state != "ok"]
    assert all(check.fix for check in found)
    return {check.name: f"{check.found} {check.fix}" for check in found}


def test_sound_connection_passes_and_nothing_is_changed(connected, studio):
    curaloop, project = connected
    eventually(lambda: faults(curaloop, project) == {})
    printed = curaloop.run("doctor").stdout
    assert "<TextArea" in printed
    lines = [line for line in printed.splitlines() if line and not line.startswith(" ")]
    assert len(lines) == 11
    assert all(line.startswith("ok") for line in lines)
    assert [len(studio.call("GET", kind, project=project)) for kind in ("ml/", "webhooks/")] == [1, 1]


def test_each_broken_setting_is_found_and_its_fix_works(connected, studio):
    curaloop, project = connected
    [webhook] = studio.call("GET", "webhooks/", project=project)
    studio.call("PATCH", f"webhooks/{webhook['id']}/", {"headers": {}})
    studio.call("PATCH", f"projects/{project}/", {"sampling": "Sequential sampling", "model_version": ""})
    # That change is itself sent as a webhook, which is refused.
    eventually(lambda: "deliveries" in faults(curaloop, project))
    found = faults(curaloop, project)
    assert found.keys() - {"worker"} == {"deliveries", "webhook", "model version", "sampling order"}
    assert "Authorization header" in found["webhook"]
    assert f"curaloop connect --project {project}" in found["webhook"]
    curaloop.run("connect", "--project", project)
    eventually(lambda: faults(curaloop, project) == {})


def test_wrong_settings_of_the_installation_are_told_apart(connected, tmp_path):
    curaloop, project = connected
    nowhere = f"http://127.0.0.1:{free_port()}"
    assert "refuses" in faults(curaloop, project, label_studio_token="wrong")["token"]
    assert "None is set" in faults(curaloop, project, label_studio_token=None)["token"]
    assert "Start Label Studio" in faults(curaloop, project, label_studio_url=nowhere)["Label Studio"]
    assert {"server", "webhook"} <= faults(curaloop, project, auth_password="changed").keys()
    assert {"server", "backend", "webhook"} <= faults(curaloop, project, public_url=nowhere).keys()
    assert "worker" in faults(curaloop, project, home=tmp_path)
    assert "project" in faults(curaloop, 999_999)


def test_project_that_cannot_be_served_fails_the_command(curaloop, studio):
    project = studio.new_project(config='<View><Text name="text" value="$text"/></View>')
    curaloop.settings["auth_pasword"] = "x"
    report = json.loads(curaloop.run("doctor", "--project", project, "--json", ok=False).stdout)
    fixes = {check["name"]: check["fix"] for check in report["checks"] if check["state"] != "ok"}
    assert "<Labels" in fixes["label config"]
    assert "CURALOOP_AUTH_PASSWORD" in fixes["settings"]
    assert {"worker", "server", "backend", "webhook"} <= fixes.keys()
