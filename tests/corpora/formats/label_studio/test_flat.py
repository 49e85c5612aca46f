"""JSON-MIN, CSV and TSV, as Label Studio's own converter writes them."""

import json

import pytest

from corpora import read
from corpora.errors import UserError
from tests.corpora.samples import marked

CONFIG = """<View><Text name="text" value="$text"/>
<Labels name="label" toName="text"><Label value="Disease"/></Labels></View>"""
TEXT = 'Gout, "rash"\nand fever.'


def annotation(id, day, *words):
    values = [
        {"start": TEXT.index(w), "end": TEXT.index(w) + len(w), "text": w, "labels": ["Disease"]}
        for w in words
    ]
    result = [{"from_name": "label", "to_name": "text", "type": "labels", "value": value} for value in values]
    times = {"created_at": f"2026-01-0{id}T10:00:00Z", "updated_at": f"2026-02-0{day}T10:00:00Z"}
    return {"id": id, "completed_by": {"id": id, "email": f"{id}@example.com"}, "result": result, **times}


@pytest.mark.slow
@pytest.mark.parametrize("format", ["JSON_MIN", "CSV", "TSV"])
def test_each_task_is_one_document_with_its_latest_annotation(tmp_path, warnings, format):
    from label_studio_sdk.converter import Converter

    annotations = [[annotation(1, 9, "Gout", "fever"), annotation(2, 3, "rash")], [annotation(3, 1)], []]
    tasks = [
        {"id": n, "data": {"text": TEXT, "pmid": 100 + n}, "annotations": a}
        for n, a in enumerate(annotations)
    ]
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    Converter(CONFIG, str(tmp_path)).convert(
        str(tmp_path / "tasks.json"), str(tmp_path / "out"), format, is_dir=False
    )
    assert [(d.id, d.text, marked(d), d.labels) for d in read(tmp_path / "out", warn=warnings.append)] == [
        ("100", TEXT, [("Gout", "Disease"), ("fever", "Disease")], None),
        ("101", TEXT, [], None),
        ("102", TEXT, [], ()),
    ]
    assert "1 task(s) have several annotations" in warnings[0]


def test_rows_of_one_task_need_not_be_neighbours(load):
    regions = '"[{""start"": 0.0, ""end"": 4, ""text"": ""Gout"", ""labels"": [""Disease""]}]"'
    documents = load(
        f"ID;Text;label;Annotator;Annotation_ID\n1;Gout;;a;9\n2;Well;;a;11\n1;Gout;{regions};b;10\n"
    )
    assert [(d.id, marked(d)) for d in documents] == [("2", []), ("1", [("Gout", "Disease")])]


def test_each_control_marks_the_field_that_it_quotes(load):
    def region(word):
        return [{"start": 0, "end": 4, "text": word, "labels": ["Disease"]}]

    record = {"id": 1, "title": "Gout.", "abstract": "Rash.", "a": region("Gout"), "b": region("Rash")}
    (document,) = load(json.dumps([record | {"annotation_id": 1}]))
    assert (document.text, marked(document)) == ("Gout. Rash.", [("Gout", "Disease"), ("Rash", "Disease")])


@pytest.mark.parametrize(
    "address",
    ["/data/upload/3/a.txt", "/data/local-files/?d=my notes/a.txt", "s3://b/a.txt", "https://example.com/a"],
)
def test_an_address_is_not_taken_for_the_text(load, address):
    value = {"start": 900, "end": 904, "labels": ["Disease"]}
    task = {"data": {"text": address}, "annotations": [{"result": [{"type": "labels", "value": value}]}]}
    for content in (json.dumps([task]), json.dumps({"text": address}), f"id,text\n1,{address}\n"):
        with pytest.raises(UserError, match="address of a file"):
            load(content)
    assert load(json.dumps({"text": address}), format="jsonl")[0].text == address
