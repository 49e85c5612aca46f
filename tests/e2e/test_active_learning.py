"""The order of tasks, lessons, fresh predictions and sync, against a real Label Studio."""

from tests.backend.genes import gene_sentences
from tests.backend.requests import config_with, marked, region
from tests.processes import eventually

EASY = "Patients given aspirin developed asthma."
HARD = "Morning fog and QRT deficit plexopathy-like trait of xanthate excess."


def held(studio, project, task_id):
    [task] = [task for task in studio.tasks(project) if task["id"] == task_id]
    [prediction] = task["predictions"]
    return prediction


def test_uncertain_task_comes_first_and_its_correction_reaches_the_next(demo, studio):
    survey = "The survey of morning fog ended in May, and the results were sent to the authors."
    project = studio.new_project([EASY, survey, HARD, "The study ended in May."])
    demo.curaloop.run("connect", "--project", project)
    easy, later, hard, _ = (task["id"] for task in studio.tasks(project))
    task = studio.next_task(project)
    assert task["id"] == hard
    assert held(studio, project, hard)["score"] < held(studio, project, easy)["score"]

    before = held(studio, project, later)
    assert marked(before["result"]) == []
    studio.submit(hard, [region(HARD, "Morning fog", "Disease")])
    eventually(lambda: marked(held(studio, project, later)["result"]) == [("morning fog", "Disease")])
    assert held(studio, project, later)["id"] == before["id"]


def test_promotion_refreshes_predictions_and_harms_no_open_task(demo, studio):
    curaloop = demo.curaloop
    texts = [f"The KWP900{n} gene was sequenced in a family with asthma." for n in range(3)]
    project = studio.new_project(texts, config=config_with("Disease", "Locus"))
    curaloop.run("connect", "--project", project, "--retrain-after", 0)
    opened, drafted, waiting = (task["id"] for task in studio.tasks(project))
    on_screen = held(studio, project, opened)
    assert marked(on_screen["result"]) == [("asthma", "Disease")]
    draft = studio.call("POST", f"tasks/{drafted}/drafts", {"result": [region(texts[1], "family", "Locus")]})
    imported = [
        {"data": {"text": text}, "annotations": [{"result": [region(text, *mark) for mark in marks]}]}
        for text, marks in gene_sentences(30)
    ]
    studio.add_tasks(project, imported)

    outcome = curaloop.json("train", "--project", project)

    assert outcome["outcome"] == "promoted"
    for task in (opened, drafted, waiting):
        assert [label for _, label in marked(held(studio, project, task)["result"])] == ["Locus", "Disease"]
    assert studio.call("GET", f"drafts/{draft['id']}/")["result"] == draft["result"]
    # The second curator submits what the old model showed. The gene that they never saw is not rejected.
    accepted = [item | {"origin": "prediction"} for item in on_screen["result"]]
    studio.submit(opened, accepted, parent_prediction=on_screen["id"])
    [again] = studio.add_tasks(project, [texts[0] + " It was new."])
    curaloop.run("sync", "--project", project)
    assert ("KWP9000", "Locus") in marked(held(studio, project, again)["result"])


def test_work_done_during_downtime_is_recovered(studio, curaloop):
    project = studio.new_project([f"Text {n}: {EASY}" for n in range(5)])
    with curaloop.serving("--no-worker"):
        curaloop.run("connect", "--project", project, "--retrain-after", 0)
        kept, edited, deleted, missed, converted = studio.tasks(project)
        annotations = [
            studio.submit(task["id"], task["predictions"][0]["result"]) for task in (kept, edited, deleted)
        ]
        eventually(lambda: len(curaloop.exported(project, "--no-sync")) == 3)

    studio.call("PATCH", f"annotations/{annotations[1]['id']}/", {"result": []})
    studio.call("DELETE", f"annotations/{annotations[2]['id']}/")
    studio.submit(missed["id"], [region(missed["data"]["text"], "Patients", "Disease")])
    chosen = {"selectedItems": {"all": False, "included": [converted["id"]]}, "model_version": "Curaloop"}
    studio.call("POST", "dm/actions", chosen, id="predictions_to_annotations", project=project)

    def counts():
        return {d["text"][:6]: len(d["spans"]) for d in curaloop.exported(project, "--no-sync")}

    with curaloop.serving():
        eventually(lambda: counts() == {"Text 0": 2, "Text 1": 0, "Text 3": 1})
    assert curaloop.json("project", "show", project)["annotations"]["unreviewed"] == 1
    assert curaloop.json("sync", "--project", project)["projects"][0]["stored"] == 0

    studio.call("DELETE", f"projects/{project}/")
    assert "--no-sync" in curaloop.run("export", "--project", project, "--to", "jsonl", ok=False).stderr
    assert len(counts()) == 3
