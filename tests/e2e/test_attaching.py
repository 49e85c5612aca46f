"""Attaching by hand, `connect` and `disconnect`, against a real Label Studio."""

import httpx

from model.card import starter_version
from tests.backend.requests import CONFIG, config_with, marked, region
from tests.processes import Installation, eventually

TEXT = "Patients given aspirin developed asthma."
FOUND = [("aspirin", "Chemical"), ("asthma", "Disease")]


def state(studio, project):
    found = studio.call("GET", f"projects/{project}/")
    return {
        "settings": {name: found[name] or None for name in ("label_config", "sampling", "model_version")},
        "backends": [backend["url"] for backend in studio.call("GET", "ml/", project=project)],
        "webhooks": [webhook["url"] for webhook in studio.call("GET", "webhooks/", project=project)],
        "predictions": [[p["model_version"] for p in task["predictions"]] for task in studio.tasks(project)],
    }


def test_pasted_url_is_enough_for_the_whole_loop(studio, tmp_path):
    curaloop = Installation(tmp_path / "home")
    project = studio.new_project([TEXT, "Nurses had morning fog.", "So did the porters: morning fog."])
    with curaloop.serving():
        backend = studio.call("POST", "ml/", {"project": project, "url": curaloop.url, "title": "By hand"})
        task = studio.next_task(project)
        [prediction] = task["predictions"]
        assert (marked(prediction["result"]), prediction["model_version"]) == (FOUND, starter_version())
        studio.submit(task["id"], prediction["result"], parent_prediction=prediction["id"])
        task = studio.next_task(project)
        studio.submit(task["id"], [region(task["data"]["text"], "morning fog", "Disease")])
        eventually(lambda: len(curaloop.exported(project)) == 2)

        studio.call("POST", f"ml/{backend['id']}/train", {})
        eventually(
            lambda: curaloop.json("project", "show", project)["model"] != starter_version(), seconds=300
        )
        [prediction] = studio.next_task(project)["predictions"]
        assert prediction["model_version"] == curaloop.json("project", "show", project)["model"]
        assert marked(prediction["result"]) == [("morning fog", "Disease")]

        unservable = studio.new_project(config=CONFIG.replace("<Text ", "<HyperText "))
        refused = studio.http.post(
            "/api/ml/", json={"project": unservable, "url": curaloop.url, "title": "x"}
        )
        assert "in place of [HyperText]" in refused.text


def test_connect_is_repeatable_and_disconnect_undoes_it(demo, studio):
    curaloop = demo.curaloop
    other = {"model_version": "other", "result": [region(TEXT, "Patients", "Illness")]}
    tasks = [{"data": {"text": TEXT}, "predictions": [other]}, {"data": {"text": TEXT + " Again."}}]
    project = studio.new_project(tasks, config=config_with("Illness", "Chemical"))
    before = state(studio, project)

    assert "Would add the backend" in curaloop.run("connect", "--project", project, "--dry-run").stdout
    assert state(studio, project) == before
    printed = curaloop.run("connect", "--project", project).stdout
    assert f"curaloop project set {project} --map Illness=LABEL (CellLine or Disease or " in printed
    connected = state(studio, project)
    assert connected["settings"] == before["settings"] | {
        "sampling": "Uncertainty sampling",
        "model_version": "Curaloop",
    }
    assert (connected["backends"], connected["webhooks"]) == ([curaloop.url], [f"{curaloop.url}/webhook"])
    assert list(map(sorted, connected["predictions"])) == [["Curaloop", "other"], ["Curaloop"]]

    curaloop.run("connect", "--project", project, "--map", "Illness=Disease")
    assert state(studio, project) == connected
    assert marked(studio.tasks(project)[1]["predictions"][0]["result"]) == [
        ("aspirin", "Chemical"),
        ("asthma", "Illness"),
    ]

    curaloop.run("disconnect", "--project", project)
    assert state(studio, project) == before


def test_connect_stops_for_another_backend_a_dead_server_or_a_bad_token(demo, studio, curaloop):
    project = studio.new_project([TEXT])
    before = state(studio, project)
    assert (
        "`curaloop serve` must be running" in curaloop.run("connect", "--project", project, ok=False).stderr
    )
    assert state(studio, project) == before

    studio.call("POST", "ml/", {"project": project, "url": demo.curaloop.url, "title": "Another"})
    before = state(studio, project)
    assert (
        "first backend, which is 'Another'" in curaloop.run("connect", "--project", project, ok=False).stderr
    )
    assert state(studio, project) == before

    curaloop.settings["label_studio_token"] = "0" * 40
    assert "refused the token" in curaloop.run("connect", "--project", project, ok=False).stderr


def test_personal_access_token_connects_a_backend_that_was_attached_by_hand(demo, studio):
    with httpx.Client(base_url=demo.url, follow_redirects=True) as session:
        session.get("/user/login/")
        form = {
            "email": demo.email,
            "password": demo.password,
            "csrfmiddlewaretoken": session.cookies["csrftoken"],
        }
        session.post("/user/login/", data=form)
        token = session.post("/api/token/").json()["token"]
    curaloop = Installation(**demo.curaloop.settings | {"label_studio_token": token})
    project = studio.new_project([TEXT])
    studio.call("POST", "ml/", {"project": project, "url": curaloop.url, "title": "Mine"})
    assert studio.next_task(project)["predictions"][0]["model_version"] == starter_version()

    curaloop.run("connect", "--project", project)
    connected = state(studio, project)
    assert (connected["predictions"], len(connected["backends"]), len(connected["webhooks"])) == (
        [["Mine"]],
        1,
        1,
    )
    curaloop.run("disconnect", "--project", project)
    assert state(studio, project)["backends"] == [curaloop.url]
    assert studio.next_task(project)["predictions"][0]["model_version"] == starter_version()


def test_push_keeps_ids_and_passages_and_adds_nothing_twice(demo, studio, tmp_path):
    config = """<View><Text name="t" value="$title"/><Text name="a" value="$abstract"/>
    <Labels name="x" toName="t"><Label value="Disease"/></Labels>
    <Labels name="y" toName="a"><Label value="Disease" alias="DIS"/></Labels></View>"""
    project = studio.new_project(config=config)
    demo.curaloop.run("connect", "--project", project)
    source = f"17|t|Women with breast cancer.\n17|a|{TEXT}\n"
    (tmp_path / "one.txt").write_text(source)
    assert [
        demo.curaloop.json("push", tmp_path / "one.txt", "--project", project)["added"] for _ in range(2)
    ] == [1, 0]
    [task] = studio.tasks(project)
    studio.submit(task["id"], task["predictions"][0]["result"])
    exported = demo.curaloop.run("export", "--project", project, "--to", "pubtator").stdout
    assert exported.startswith(f"{source}17\t11\t24\tbreast cancer\tDisease")
    assert "17\t59\t65\tasthma\tDisease" in exported
