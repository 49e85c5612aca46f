import io
import json

import pytest

from corpora import Document, Span, write
from corpora.document import Relation
from corpora.errors import UserError
from tests.corpora.samples import marked


def region(start, end, text, to_name="text"):
    value = {"start": start, "end": end, "text": text, "labels": ["Disease"]}
    return {
        "id": f"{to_name}{start}",
        "type": "labels",
        "from_name": "label",
        "to_name": to_name,
        "value": value,
    }


def task(data, *annotations):
    return {"id": 5, "data": data, "annotations": list(annotations), "predictions": [3]}


def tasks_of(documents, **options):
    stream = io.BytesIO()
    write(documents, stream, format="label-studio", **options)
    return json.loads(stream.getvalue())


def test_export_gives_the_latest_submitted_annotation(load, warnings):
    export = task(
        {"text": "Gout, rash", "pmid": 77},
        {"result": [region(6, 10, "rash")], "updated_at": "2024-02"},
        {"result": [region(0, 4, "Gout")], "updated_at": "2024-01"},
        {"result": [], "updated_at": "2024-03", "was_cancelled": True},
    )
    (document,) = load(json.dumps([export]))
    assert (document.id, marked(document)) == ("77", [("rash", "Disease")])
    assert "several annotations" in warnings[0]


def test_unannotated_task_is_not_a_negative_example(load):
    skipped, empty = load(
        json.dumps([task({"text": "a"}, {"was_cancelled": True}), task({"text": "b"}, {"result": []})])
    )
    assert (skipped.labels, empty.labels) == ((), None)


def test_title_and_abstract_are_passages(load):
    export = task({"title": "Gout.", "abstract": "A rash."}, {"result": [region(2, 6, "rash", "abstract")]})
    (document,) = load(json.dumps([export]))
    assert (document.id, document.text, marked(document)) == ("5", "Gout. A rash.", [("rash", "Disease")])


def test_field_is_found_by_the_quoted_words_when_the_tag_has_another_name(load):
    (document,) = load(
        json.dumps([task({"ward": "North", "body": "Gout."}, {"result": [region(0, 4, "Gout")]})])
    )
    assert (document.text, document.meta) == ("Gout.", {"ward": "North"})


def test_json_min_and_bare_data_are_read(load):
    minimal = {
        "id": 1,
        "text": "Gout.",
        "label": [region(0, 4, "Gout")["value"]],
        "annotator": 1,
        "annotation_id": 2,
    }
    first, second = load(json.dumps([minimal, {"Text": "Rash."}]))
    assert (marked(first), first.meta, second.text) == ([("Gout", "Disease")], {}, "Rash.")


def test_mismatch_names_its_task_or_is_left_out(load):
    export = json.dumps([task({"text": "A gout"}, {"result": [region(0, 4, "gout"), region(2, 6, "gout")]})])
    with pytest.raises(UserError, match="task 1: Region 'text0'"):
        load(export)
    assert marked(load(export, skip_mismatches=True)[0]) == [("gout", "Disease")]


@pytest.mark.parametrize(
    "content",
    [
        '[{"data": {"a": "x", "b": "y"}}]',
        '[{"data": {"text": "x"}, "annotations": [1]}]',
        '[{"data": {"text": "x"}}',
    ],
)
def test_unreadable_task_is_refused(load, content):
    with pytest.raises(UserError, match=r"--text-column|not a Label Studio task|cut short"):
        load(content)


def test_model_output_is_written_as_predictions_and_bare_text_as_neither():
    gold, scored = (Document("Gout", spans=(Span(0, 4, "Disease", score=score),)) for score in (None, 0.9))
    negative = Document("Fine", labels=("Disease",))
    kinds = [
        task.keys() & {"annotations", "predictions"}
        for task in tasks_of([gold, scored, Document("Bare"), negative])
    ]
    assert kinds == [{"annotations"}, {"predictions"}, set(), {"annotations"}]
    assert "predictions" in tasks_of([negative], predicted=True)[0]


def test_curators_changes_win_over_what_was_written(load):
    spans = (
        Span(0, 4, "Disease", id="a", concepts=("D1",)),
        Span(6, 10, "Disease", id="b", concepts=("D2",)),
    )
    relations = (Relation("near", ("a", "b"), drawn=True, id="R1"), Relation("CID", ("D1", "D9")))
    tasks = tasks_of([Document("Gout, rash", spans=spans, relations=relations)])
    result = tasks[0]["annotations"][0]["result"]
    result[0]["value"]["labels"] = ["Chemical"]
    del result[2]
    result[3]["value"]["text"] = ["D3"]
    (document,) = load(json.dumps(tasks))
    assert [(span.label, span.concepts) for span in document.spans] == [
        ("Chemical", ("D1",)),
        ("Disease", ("D3",)),
    ]
    assert document.relations == relations[1:]


def test_answers_for_the_whole_task_join_the_meta(load):
    answers = [
        {"id": "a", "type": "choices", "from_name": "relevant", "value": {"choices": ["Yes"]}},
        {"id": "b", "type": "textarea", "from_name": "ward", "value": {"text": ["one", "two"]}},
    ]
    (document,) = load(json.dumps([task({"text": "Gout", "ward": 3}, {"result": answers})]))
    assert document.meta == {"ward": 3, "relevant": "Yes", "ward_answer": ["one", "two"]}


def test_annotation_is_not_imported_as_ground_truth():
    [written] = tasks_of([Document("Gout.", spans=(Span(0, 4, "Disease"),))])
    assert written["annotations"][0]["ground_truth"] is False
