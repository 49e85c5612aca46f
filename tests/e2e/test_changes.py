"""Label Studio changes while Curaloop is down, or without telling it."""

from base64 import b64encode

from tests.backend.requests import region
from tests.processes import eventually

TEXTS = ["She had asthma and gout.", "He had mumps.", "They had pox."]


def warnings(curaloop, project):
    return " ".join(curaloop.json("project", "show", project)["warnings"])


def test_work_missed_by_a_backend_without_a_token_is_reported_and_made_good(studio, curaloop, tmp_path):
    curaloop.settings["label_studio_token"] = None
    project = studio.new_project()
    one, two, three = studio.add_tasks(project, TEXTS)
    with curaloop.serving("--no-worker"):
        studio.call("POST", "ml/", {"project": project, "url": curaloop.url, "title": "Curaloop"})
        edited = studio.submit(one, [region(TEXTS[0], "asthma", "Disease")])["id"]
        deleted = studio.submit(two, [region(TEXTS[1], "mumps", "Disease")])["id"]
        eventually(lambda: len(curaloop.exported(project)) == 2)
    studio.call("PATCH", f"annotations/{edited}/", {"result": [region(TEXTS[0], "gout", "Disease")]})
    studio.call("DELETE", f"annotations/{deleted}/")
    curaloop.settings |= {"auth_user": "me", "auth_password": "made-up"}
    with curaloop.serving("--no-worker"):
        studio.submit(three, [region(TEXTS[2], "pox", "Disease")])
        eventually(lambda: "work is being refused" in curaloop.run("doctor", ok=False).stdout)
        [webhook] = studio.call("GET", "webhooks/", project=project)
        headers = {"Authorization": "Basic " + b64encode(b"me:made-up").decode()}
        studio.call("PATCH", f"webhooks/{webhook['id']}/", {"headers": headers})
        studio.call("PATCH", f"projects/{project}/", {"title": "With its password"})
        assert "no sync has covered" in curaloop.run("export", "--project", project, "--to", "jsonl").stderr
        file = tmp_path / "export.json"
        file.write_bytes(studio.http.get(f"/api/projects/{project}/export?exportType=JSON").content)
        told = curaloop.run("sync", "--project", project, "--from", file, "--whole")
        assert f"Taken for deleted: annotation {deleted} of task {two}" in told.stdout
        assert warnings(curaloop, project) == ""
    spans = [(d["text"][s["start"] : s["end"]]) for d in curaloop.exported(project) for s in d["spans"]]
    assert spans == ["gout", "pox"]


def test_renamed_backend_is_noticed_and_a_sync_mends_it(studio, curaloop):
    project = studio.new_project()
    done, *_ = studio.add_tasks(project, TEXTS)
    with curaloop.serving("--no-worker"):
        curaloop.run("connect", "--project", project)
        [backend] = studio.call("GET", "ml/", project=project)
        studio.call(
            "PATCH", f"ml/{backend['id']}", {"project": project, "url": curaloop.url, "title": "Ours"}
        )
        assert "renamed to 'Ours'" in curaloop.run("doctor", ok=False).stdout
        studio.submit(done, [])
        eventually(lambda: "has been renamed" in warnings(curaloop, project))
        curaloop.run("sync")
        assert warnings(curaloop, project) == ""
        versions = [[p["model_version"] for p in task["predictions"]] for task in studio.tasks(project)]
        assert versions[1:] == [["Ours"], ["Ours"]]
        assert studio.call("GET", "ml/", project=project)[0]["model_version"] == "Ours"
