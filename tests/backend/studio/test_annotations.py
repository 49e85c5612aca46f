"""What curators did on the screen, from the webhook to the export."""

import io
import json
from dataclasses import replace

import pytest

from backend.reports.publishing.export import Export
from backend.reports.publishing.selection import Selection
from backend.store import revisions
from backend.studio import reading
from backend.studio.label_config import parse
from backend.studio.sync.pulling import pull_export
from corpora import write
from tests.backend.requests import CONCEPTS, FakeProject, box, config_with, mentions, region

TEXT = "Aspirin eased the gout but not the rash."
BOXES = config_with("Disease", "Chemical", extra=CONCEPTS)


@pytest.fixture
def project(client, store):
    return FakeProject(client, store, config=BOXES)


def test_box_whose_name_only_contains_norm_is_an_attribute(client, store):
    note = '<TextArea name="abnormality_note" toName="text" perRegion="true"/>'
    project = FakeProject(client, store, config=config_with("Disease", extra=note))
    gout = region(TEXT, "gout ", "Disease")
    project.submit(project.add(TEXT), [gout, box(gout, "grade 3", control="abnormality_note")])
    [document] = project.exported()
    assert mentions(document) == [("gout", "Disease")]
    assert (document.spans[0].concepts, document.spans[0].attributes) == ((), {"abnormality_note": "grade 3"})


def test_answers_for_the_whole_task_lie_apart_from_its_data(project):
    names = {"id": "c", "from_name": "relevant", "to_name": "text", "type": "choices"}
    project.submit(project.add({"text": TEXT, "year": 2020}), [names | {"value": {"choices": ["Yes"]}}])
    assert [(d.meta, d.answers) for d in project.exported()] == [({"year": 2020}, {"relevant": "Yes"})]


def test_spans_follow_their_words_when_the_text_is_edited(project):
    task, result = project.add(TEXT), [region(TEXT, "gout", "Disease"), region(TEXT, "rash", "Disease")]
    annotation = project.submit(task, result)
    project.data[task] = {"text": f"Case 1. {TEXT}"}
    project.submit(task, result, action="ANNOTATION_UPDATED", id=annotation)
    [document] = project.exported()
    assert document.text.startswith("Case 1.")
    assert mentions(document) == [("gout", "Disease"), ("rash", "Disease")]


def test_task_is_left_out_and_named_when_marked_words_were_edited_away(project, store):
    task, result = project.add(TEXT), [region(TEXT, "gout", "Disease")]
    annotation = project.submit(task, result)
    project.data[task] = {"text": TEXT.replace("gout", "pain")}
    project.submit(task, result, action="ANNOTATION_UPDATED", id=annotation)
    export = Export(store, project.stored, Selection.typed())
    assert list(export.documents()) == []
    assert export.left_out == {"unreadable": [task]}


@pytest.mark.postgresql
@pytest.mark.parametrize(
    "odd",
    [
        {"updated_at": None},
        {"updated_at": "yesterday", "created_at": 1e30},
        {"updated_at": "9999-12-31T23:59:59-05:00", "draft_created_at": "0001-01-01T00:00:00+05:00"},
        {"lead_time": "long", "ground_truth": None, "parent_prediction": -1},
        {"lead_time": 10**400, "completed_by": {"id": "\ud83e\0"}, "updated_by": 1.5},
    ],
)
def test_odd_details_lose_neither_the_work_nor_its_edit(project, odd):
    task = project.add(TEXT)
    for words in ("gout", "rash"):
        event = project.submission(task, [None, region(TEXT, words, "Disease")], **odd, id=50)
        event["project"] |= {"title": ["\ud83e\0"] if words == "gout" else "\ud83e\0", "updated_at": "soon"}
        project.send(event)
    assert mentions(project.exported()[0]) == [("rash", "Disease")]


@pytest.mark.postgresql
def test_half_a_character_or_an_infinity_anywhere_in_a_task_is_exported(project, client):
    task = project.add({"text": TEXT, "pmid": "7\ud83e", "\ud83e": ["\ud83e"], "dose": 12345.5})
    gout = region(TEXT, "gout", "Disease")
    event = project.submission(task, [gout, box(gout, "\ud83e\0", control="note"), box(gout, "X\ud83e\0")])
    body = json.dumps(event).replace("12345.5", "1e999")
    assert client.post("/webhook", data=body, content_type="application/json").status_code == 200
    stream = io.BytesIO()
    write(project.exported(), stream)
    assert json.loads(stream.getvalue())["id"] == "7\ufffd"


def test_export_comes_back_whole_in_a_new_project(project, client, store, tmp_path):
    project.correct("Patients given aspirin developed asthma.")
    gout = region(TEXT, "gout", "Disease")
    project.submit(project.add(TEXT), [gout, box(gout, "D006073|D012216"), box(gout, "mild", control="note")])
    project.annotate("Nothing here.")
    write(project.exported(), tmp_path / "out.json", format="label-studio")

    tasks = json.loads((tmp_path / "out.json").read_text())
    for number, task in enumerate(tasks, 100):
        task["id"] = number
        task["annotations"][0] |= {"id": number, "updated_at": project.now()}
    (tmp_path / "imported.json").write_text(json.dumps(tasks))
    new = FakeProject(client, store, id=2, config=config_with("Disease", "Chemical", "Gene", extra=CONCEPTS))
    new.setup()
    pull_export(store, new.stored, tmp_path / "imported.json")

    def whole(documents):
        return [replace(d, spans=tuple(replace(s, provenance={}) for s in d.spans)) for d in documents]

    assert whole(new.exported()) == whole(project.exported())
    assert [len(span.concepts) for document in new.exported() for span in document.spans] == [1, 1, 2]


def test_reading_again_keeps_what_no_longer_fits_the_config_but_not_spans_on_other_words(project, store):
    gout = region(TEXT, "gout", "Disease")
    project.submit(project.add(TEXT), [gout])
    with store.read() as session:
        [revision] = revisions.every(session, project.stored.id)
    bare, config = replace(revision.document, spans=()), parse(BOXES)

    shifted = reading.read_again(revision, [gout], replace(bare, text=f"So. {TEXT}"), config)
    assert mentions(shifted.document) == [("gout", "Disease")]
    assert reading.read_again(revision, [gout], replace(bare, text=TEXT[::-1]), config).kind == "unreadable"
    assert reading.read_again(revision, [gout | {"value": {"x": 1}}], bare, config) == revision
