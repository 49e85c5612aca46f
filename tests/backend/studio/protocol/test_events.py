import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from backend.loop import projects
from backend.loop.gold.resolving import resolve
from backend.reports.publishing.export import Export
from backend.reports.status import project_status
from backend.store import revisions
from backend.store.serving import suggestions
from backend.studio.sync.pulling import pull_export
from corpora.errors import UserError
from model.card import starter_version
from tests.backend.requests import CREATED, FakeProject, config_with, marked, mentions, region

TEXT = "Patients given aspirin developed asthma."


def history(project):
    with project.store.read() as session:
        return list(revisions.every(session, project.stored.id))


def test_project_is_learned_from_a_webhook(project):
    project.annotate(TEXT, ("asthma", "Disease"))
    assert project.stored.title == "Project 1"
    assert [mentions(document) for document in project.exported()] == [[("asthma", "Disease")]]


def test_correction_keeps_its_author_time_and_suggestion(project, store):
    project.correct(TEXT, remove=["aspirin"], completed_by=7)
    [revision] = history(project)
    with store.read() as session:
        [seen] = suggestions.find(session, project.stored.id, [revision.suggestion_id]).values()
    assert (revision.author, revision.made_at) == ("7", CREATED + timedelta(seconds=1))
    assert [TEXT[span.start : span.end] for span in seen.spans] == ["aspirin", "asthma"]
    assert seen.model_version == starter_version()


def test_repeated_and_late_webhooks_change_nothing(project):
    task = project.add(TEXT)
    created = project.submission(task, [region(TEXT, "Patients", "Disease")], id=50)
    updated = project.submission(
        task, [region(TEXT, "asthma", "Disease")], id=50, action="ANNOTATION_UPDATED"
    )
    for event in (updated, created, updated, created):
        project.send(event)
    assert len(history(project)) == 2
    assert mentions(project.exported()[0]) == [("asthma", "Disease")]
    assert ("Patients", "Disease") not in project.suggested(TEXT)


def test_deletion_is_final_even_if_it_arrives_first(project):
    event = project.submission(project.add(TEXT), [region(TEXT, "Patients", "Disease")], id=50)
    project.delete(50)
    project.send(event)
    assert project.exported() == []
    assert mentions(project.exported(include=["deleted"])[0]) == [("Patients", "Disease")]
    assert ("Patients", "Disease") not in project.suggested(TEXT)


def test_deleted_task_takes_its_annotations_with_it_even_late_ones(project):
    task = project.add(TEXT)
    project.submit(task, [])
    late = project.submission(task, [], completed_by=2)
    project.send(project.event("TASKS_DELETED", tasks=[{"id": task}]))
    project.send(late)
    assert project.exported() == []


def test_skipped_task_is_not_exported(project):
    project.correct(TEXT, was_cancelled=True)
    assert project.exported() == []
    assert project.exported(include=["skipped"])[0].meta == {"curaloop_status": "skipped"}


def test_bulk_converted_predictions_are_not_exported_until_reviewed(project):
    one, two = (project.submission(project.add(TEXT), [region(TEXT, "asthma", "Disease")]) for _ in range(2))
    lists = {key: [one[key], two[key]] for key in ("annotation", "task")}
    project.send(project.event("ANNOTATIONS_CREATED", **lists))
    assert project.exported() == []
    assert len(project.exported(include=["unreviewed"])) == 2
    project.submit(one["task"]["id"], [], id=one["annotation"]["id"], action="ANNOTATION_UPDATED")
    assert len(project.exported()) == 1


def test_submission_with_no_spans_is_exported(project):
    project.annotate("Nothing to see.")
    [document] = project.exported()
    assert (document.spans, document.labels) == ((), ("Disease", "Chemical"))


def test_annotation_says_nothing_about_a_label_added_later(project):
    project.annotate("First.")
    late = project.submission(project.add("Second."), [])
    project.config = config_with("Disease", "Chemical", "Gene")
    project.annotate("Third.")
    project.send(late)
    assert ["Gene" in document.labels for document in project.exported()] == [False, False, True]
    assert project.stored.label_names == ("Disease", "Chemical", "Gene")


def test_edited_text_does_not_shift_an_earlier_annotation(project):
    task = project.add(TEXT)
    project.submit(task, [region(TEXT, "asthma", "Disease")])
    project.data[task] = {"text": "Preamble. " + TEXT}
    project.predict(task)
    assert mentions(project.exported()[0]) == [("asthma", "Disease")]


def test_annotation_that_does_not_fit_is_kept_and_named(project, store):
    task = project.add(TEXT)
    project.submit(task, [region(TEXT * 2, "asthma", "Disease", nth=1)])
    export = Export(store, project.stored)
    assert list(export.documents()) == []
    assert export.left_out == {"unreadable": [task]}
    assert "1 annotation(s) are stored but" in project_status(store, project.stored).warnings[0]


def test_relations_and_per_region_choices_are_exported(project):
    drug, illness = region(TEXT, "aspirin", "Chemical"), region(TEXT, "asthma", "Disease")
    choice = illness | {"type": "choices", "from_name": "state", "value": {"choices": ["Present"]}}
    link = {"type": "relation", "from_id": illness["id"], "to_id": drug["id"], "direction": "left"}
    project.submit(project.add(TEXT), [drug, illness, choice, link | {"labels": ["causes"]}])
    [document] = project.exported()
    assert document.spans[1].attributes == {"state": "Present"}
    assert [(r.type, r.arguments) for r in document.relations] == [("causes", (drug["id"], illness["id"]))]


def test_document_id_comes_from_pmid_id_the_task_or_the_set_field(project, store):
    for data in ({"pmid": 11, "id": "a", "key": "k"}, {"id": "b"}, {}):
        project.submit(project.add({"text": TEXT, **data}), [])
    assert [document.id for document in project.exported()] == ["11", "b", "5"]
    projects.configure(store, project.stored, {"id_field": "key"})
    assert (project.exported()[0].id, project.exported()[0].meta) == ("k", {"pmid": 11, "id": "a"})


def test_project_with_a_reused_id_starts_afresh(client, store, project):
    project.annotate(TEXT, ("Patients", "Disease"))
    reborn = FakeProject(client, store, created=CREATED + timedelta(days=1))
    assert ("Patients", "Disease") not in reborn.suggested(TEXT)
    assert reborn.exported() == []


def test_concurrent_webhooks_are_all_stored(project):
    events = [project.submission(project.add(TEXT), [region(TEXT, "asthma", "Disease")]) for _ in range(24)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(project.send, events * 2))
    assert len(history(project)) == len(project.exported()) == 24


def test_unknown_action_is_acknowledged(client):
    assert client.post("/webhook", json={"action": "SOMETHING_NEW"}).status_code == 200


def exported_task(project, task, **annotation):
    annotation = {
        "id": 900 + task,
        "result": [],
        "updated_at": project.now(),
        "completed_by": {"id": 3},
    } | annotation
    return {
        "id": task,
        "project": project.id,
        "data": {"text": TEXT},
        "annotations": [annotation],
        "predictions": [4],
    }


def test_missed_annotations_are_reported_and_filled_from_an_export(project, store, tmp_path):
    predicted = project.predict(project.add(TEXT))["result"]
    project.send(project.event("PROJECT_UPDATED", project={"total_annotations_number": 3}))
    assert "reported 3 annotations, but only 0" in project_status(store, project.stored).warnings[0]
    shifted = region(TEXT, "asthma", "Disease")
    shifted["value"]["start"] -= 2
    tasks = [
        exported_task(project, 1, result=predicted, parent_prediction=4),
        exported_task(project, 2, result=[region(TEXT, "asthma", "Disease")]),
        exported_task(project, 3, result=[shifted]),
    ]
    (tmp_path / "export.json").write_text(json.dumps(tasks))
    assert [pull_export(store, project.stored, tmp_path / "export.json").stored for _ in range(2)] == [3, 0]
    assert [work.status for work in resolve(store, project.stored)] == ["unreviewed", "gold", "unreadable"]
    assert not any("reported" in warning for warning in project_status(store, project.stored).warnings)


def test_export_of_another_project_stores_nothing(project, store, tmp_path):
    project.setup()
    tasks = [exported_task(project, 1), exported_task(project, 2) | {"project": 8}]
    (tmp_path / "export.json").write_text(json.dumps(tasks))
    with pytest.raises(UserError, match="export of project 8"):
        pull_export(store, project.stored, tmp_path / "export.json")
    assert project.exported() == []


def test_removing_every_suggestion_counts_as_rejecting_them(project):
    project.correct(TEXT, remove=["aspirin", "asthma"])
    assert project.suggested(TEXT) == []


def test_nothing_is_rejected_when_the_suggestion_seen_is_not_known(project):
    task = project.add(TEXT)
    project.predict(task)
    project.submit(task, [], parent_prediction=None)
    assert len(project.suggested(TEXT)) == 2


def test_span_suggested_only_after_the_task_was_opened_is_not_rejected(project):
    text = "Zetafog and asthma."
    task = project.add(text)
    opened = [item | {"origin": "prediction"} for item in project.predict(task)["result"]]
    project.annotate("They have Zetafog.", ("Zetafog", "Chemical"))
    project.annotate("And asthma.", ("And", "Chemical"))
    newer = marked(project.predict(task)["result"])
    assert newer != marked(opened)
    project.submit(task, opened, parent_prediction=1, completed_by=2)
    assert project.suggested(text) == newer


def test_span_that_quotes_no_words_is_not_exported_on_others_after_the_text_changes(project, store):
    task, unquoted = project.add(TEXT), region(TEXT, "asthma", "Disease")
    del unquoted["value"]["text"]
    annotation = project.submit(task, [unquoted])
    for text, status in ((TEXT + " More.", "gold"), ("Now: " + TEXT, "unreadable"), (TEXT, "gold")):
        project.data[task] = {"text": text}
        project.submit(task, [unquoted], id=annotation, action="ANNOTATION_UPDATED")
        assert [work.status for work in resolve(store, project.stored)] == [status]


def test_suggestion_that_was_removed_whole_is_known_though_a_newer_one_was_sent(project):
    text = "Zetafog and asthma."
    task = project.add(text)
    shown = project.predict(task)["result"]
    project.annotate("They have Zetafog.", ("Zetafog", "Chemical"))
    assert len(project.predict(task)["result"]) > len(shown)
    project.submit(task, [], parent_prediction=1)
    assert history(project)[0].suggestion_id in shown[0]["id"]


def test_half_a_surrogate_pair_is_stored_wherever_it_comes(project):
    text = "Gout \ud83d here."
    event = project.submission(
        project.add({"text": text}), [region(text, "Gout", "Dis\ud83d")], completed_by="\ud83d"
    )
    event["project"]["title"] = "Half \ud83d"
    project.send(event)
    assert [document.text[:4] for document in project.exported()] == ["Gout"]
