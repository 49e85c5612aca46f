"""The demo, driven through a browser from the first task to the export."""

import json
import re

from playwright.sync_api import expect

from model.card import starter_version
from tests.backend.requests import marked
from tests.e2e.demo import copy_label_studio, make_demo
from tests.e2e.editor import Editor
from tests.e2e.studio import Studio
from tests.processes import eventually, is_up

TEXT = "🧪 Trial notes.\r\nPatients given aspirin had morning fog.\r\nSome of them developed breast cancer"


def spans(document):
    return [(document["text"][span["start"] : span["end"]], span["label"]) for span in document["spans"]]


def test_demo_has_a_connected_and_scored_project_of_samples(demo, studio):
    tasks = studio.tasks(demo.project)
    assert len(tasks) == 12
    assert all(len(task["predictions"]) == 1 and task["predictions"][0]["result"] for task in tasks)
    items = (item for task in tasks for item in task["predictions"][0]["result"] if item["type"] == "labels")
    assert len({item["value"]["labels"][0] for item in items}) == 6
    [status] = [p for p in demo.curaloop.json("status")["projects"] if p["id"] == demo.project]
    assert (status["connected"], status["warnings"]) == (True, [])


def test_correction_is_stored_learned_served_and_exported(demo, studio, page, tmp_path):
    curaloop = demo.curaloop
    project = curaloop.json("connect", "--new", "The whole loop")["id"]
    (tmp_path / "first.jsonl").write_text(json.dumps({"id": "notes", "text": TEXT}))
    curaloop.run("push", tmp_path / "first.jsonl", "--project", project)

    editor = Editor(page, demo)
    editor.label_all_tasks(project)
    editor.highlight("breast cancer").wait_for()
    assert editor.highlighted() == ["aspirin", "breast cancer"]
    editor.remove("breast cancer")
    editor.mark("cancer", "Disease")
    editor.mark("morning fog", "Disease")
    editor.submit()
    corrected = [("aspirin", "Chemical"), ("morning fog", "Disease"), ("cancer", "Disease")]
    eventually(lambda: curaloop.exported(project, "--no-sync"))

    [following] = studio.add_tasks(project, ["Nurses reported morning fog after taking ibuprofen."])
    eventually(lambda: studio.tasks(project)[1]["predictions"])
    [backend] = studio.call("GET", "ml/", project=project)
    studio.call("POST", f"ml/{backend['id']}/train", {})
    run = eventually(lambda: curaloop.json("project", "show", project)["retraining"]["last_run"], seconds=180)
    eventually(
        lambda: curaloop.json("project", "show", project)["retraining"]["last_run"]["outcome"], seconds=300
    )
    status = curaloop.json("project", "show", project)
    assert (run["cause"], status["retraining"]["last_run"]["outcome"]) == ("requested", "promoted"), status

    def versions():
        return {
            i["meta"]["model_version"]
            for p in studio.tasks(project)[1]["predictions"]
            for i in p["result"]
            if "meta" in i
        }

    eventually(lambda: versions() == {status["model"]})
    editor.label_all_tasks(project)
    editor.highlight("morning fog").wait_for()
    second = editor.submit()
    assert second["task"] == following
    assert marked(second["result"]) == [("morning fog", "Disease"), ("ibuprofen", "Chemical")]
    assert second["result"][0]["meta"]["model_version"] == status["model"] != starter_version()

    first, _ = curaloop.exported(project)
    assert (first["id"], first["text"], spans(first)) == ("notes", TEXT, corrected)
    assert first["spans"][0]["concepts"] == ["MESH:D001241"]


def test_marking_one_mention_offers_the_others(demo, studio, page):
    project = demo.curaloop.json("connect", "--new", "Repeats")["id"]
    studio.add_tasks(project, ["The green room was busy. Later the green room was quiet."])
    editor = Editor(page, demo)
    editor.label_all_tasks(project)
    page.get_by_text("Auto-Annotation").click()
    editor.mark("green room", "Disease")
    eventually(lambda: editor.highlighted() == ["green room", "green room"])
    assert marked(editor.submit()["result"]) == [("green room", "Disease")] * 2


def test_concept_corrected_in_the_editor_is_exported_and_used_next_time(demo, studio, page):
    project = demo.curaloop.json("connect", "--new", "Concepts")["id"]
    studio.add_tasks(project, ["The patient developed asthma."])
    editor = Editor(page, demo)
    editor.label_all_tasks(project)
    editor.correct_concept("asthma", "D059366")
    editor.submit()
    [document] = eventually(lambda: demo.curaloop.exported(project, "--no-sync"))
    assert document["spans"][0]["concepts"] == ["MESH:D059366"]

    studio.add_tasks(project, ["Her brother also had asthma."])
    editor.label_all_tasks(project)
    expect(page.get_by_test_id("textarea-region-input")).to_have_value(re.compile("^MESH:D059366"))


def test_ctrl_c_stops_both_servers_and_the_next_run_finds_the_work(demo, tmp_path):
    folder = tmp_path / "demo"
    copy_label_studio(demo.folder, folder)
    (tmp_path / "my docs").mkdir()
    (tmp_path / "my docs" / "one.txt").write_text("Patients given aspirin developed asthma.")

    with make_demo(folder, f"DOCS={tmp_path / 'my docs'}") as first:
        studio = Studio(first.url, first.token)
        with studio.http:
            [task] = studio.tasks(first.project)
            studio.submit(task["id"], task["predictions"][0]["result"])
    assert not is_up(first.url)
    assert not is_up(first.curaloop.url)

    with make_demo(folder) as second:
        assert (second.project, second.password) == (first.project, first.password)
        [document] = second.curaloop.exported(second.project)
    assert document["id"] == "one"
    assert spans(document) == [("Patients", "Species"), ("aspirin", "Chemical"), ("asthma", "Disease")]
