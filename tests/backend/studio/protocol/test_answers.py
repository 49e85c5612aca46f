import json

import pytest
from sqlalchemy import event

from backend.loop import projects
from backend.reports.status import project_status
from tests.backend.requests import CONCEPTS, FakeProject, config_with, marked, mentions, region

TEXT = "Patients given aspirin developed asthma."
FOUND = [("aspirin", "Chemical"), ("asthma", "Disease")]
TWO_TEXTS = """<View>
  <Text name="head" value="$title"/><Text name="body" value="$abstract"/><Text name="note" value="$journal"/>
  <Labels name="a" toName="head"><Label value="DISEASE"/></Labels>
  <Labels name="b" toName="body"><Label value="DISEASE"/></Labels>
  <Labels name="c" toName="body"><Label value="Drug" alias="chemical"/></Labels>
</View>"""


def test_health_answers_json(client):
    assert client.get("/health").json == {"status": "UP"}


def test_first_request_is_pre_annotated_with_no_setup(project):
    prediction = project.predict(project.add(TEXT))
    assert marked(prediction["result"]) == FOUND
    assert 0 <= prediction["score"] <= 1
    assert all(0.5 < item["score"] <= 1 for item in prediction["result"])


def test_a_new_task_waits_for_one_commit(project, store):
    project.setup()
    commits = []
    event.listen(store.engine, "commit", commits.append)
    project.predict(project.add("Cisplatin caused acute renal failure."))
    assert len(commits) == 1


def test_setup_predict_and_versions_agree_on_the_version(project, client):
    version = project.setup().json["model_version"]
    assert project.predict(project.add(TEXT))["model_version"] == version
    assert version in client.get("/versions").json["versions"]


def test_offsets_are_code_points(project):
    text = "🧪👩‍⚕️ 𝒜 trial.\r\n\r\n  Patients given aspirin developed asthma"
    values = [item["value"] for item in project.predict(project.add(text))["result"]]
    assert [text[value["start"] : value["end"]] for value in values][-2:] == ["aspirin", "asthma"]


@pytest.mark.parametrize(
    "bad",
    [None, 7, {"id": 9}, {"id": 9, "data": {"other": "x"}}, {"id": 9, "data": {"text": ["x"]}}, {"id": "x"}]
    + [{"id": 9, "data": {"text": blank}} for blank in ("", " \r\n", None)],
)
def test_blank_or_unreadable_task_does_not_spoil_its_batch(project, bad):
    first, empty, last = project.ask(
        [{"id": 1, "data": {"text": TEXT}}, bad, {"id": 2, "data": {"text": TEXT}}]
    )
    assert marked(first["result"]) == marked(last["result"]) == FOUND
    assert empty == {"result": [], "score": 1.0, "model_version": first["model_version"]}


def test_nul_and_half_a_surrogate_are_stored_and_exported(project):
    text = "\0 \ud83e Patients developed asthma."
    project.correct(text)
    [document] = project.exported()
    assert document.text == text
    assert ("asthma", "Disease") in mentions(document)


def test_tasks_without_an_id_are_predicted_in_their_places(project):
    tasks = [{"data": {"text": TEXT}}, {"data": {}}, {"id": 1, "data": {"text": TEXT}}]
    answers = project.ask([*tasks, {"data": {"text": "She had asthma."}}])
    assert [marked(answer["result"]) for answer in answers] == [FOUND, [], FOUND, [("asthma", "Disease")]]


def test_own_names_aliases_and_several_texts(client, store):
    project = FakeProject(client, store, config=TWO_TEXTS)
    data = {"title": "Aspirin and severe hypertension.", "abstract": TEXT, "PMID": 123.0, "journal": "Asthma"}
    task = project.add(data)
    result = project.predict(task)["result"]
    placed = [(i["from_name"], i["to_name"], i["value"]["start"], *i["value"]["labels"]) for i in result]
    assert placed == [
        ("a", "head", 19, "DISEASE"),
        ("c", "body", 15, "chemical"),
        ("b", "body", 33, "DISEASE"),
    ]

    project.submit(task, [*result, region(TEXT, "Patients", "Drug", control="c", target="body")])
    [document] = project.exported()
    assert (document.id, document.meta) == ("123", {"journal": "Asthma"})
    assert [document.text[p.start : p.end] for p in document.passages] == [data["title"], TEXT]
    assert mentions(document) == [
        ("hypertension", "DISEASE"),
        ("Patients", "Drug"),
        ("aspirin", "Drug"),
        ("asthma", "DISEASE"),
    ]


@pytest.mark.parametrize("given", ['{"label_map": {"illness": "disease"}}', {"map": ["Disease=Illness"]}])
def test_label_map_in_extra_params(client, store, given):
    project = FakeProject(client, store, config=config_with("Illness"))
    project.setup()
    [label] = project_status(store, project.stored).labels
    assert label.predicted_by is None
    assert "curaloop project set 1 --map Illness=" in label.advice
    assert project.suggested(TEXT) == []

    assert project.setup(given).status_code == 200
    assert project.suggested(TEXT) == [("asthma", "Illness")]
    assert project_status(store, project.stored).labels[0].predicted_by == "Disease"


def test_repeated_extra_params_do_not_undo_project_set(project, store):
    project.setup({"threshold": 0.5, "id_field": "key"})
    projects.configure(store, project.stored, {"threshold": "0.7"})
    project.setup({"threshold": 0.5, "id_field": "key"})
    assert project.stored.settings.threshold == 0.7
    project.setup({"threshold": 0.5})
    assert (project.stored.settings.threshold, project.stored.settings.id_field) == (0.7, None)


def test_threshold_hides_unsure_spans(project):
    scores = sorted(item["score"] for item in project.predict(project.add(TEXT))["result"])
    project.setup({"threshold": (scores[0] + scores[1]) / 2})
    assert len(project.suggested(TEXT)) == 1


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ("<View></View>", "needs a [Text"),
        ("<View><Labels", "not valid XML"),
        (config_with("A").replace("<Text ", "<HyperText "), "in place of [HyperText]"),
        (config_with("A").replace('"$text"', '"Title: $text"'), "one data field"),
        (config_with(), "List the labels"),
    ],
)
def test_unservable_config_is_explained_in_the_reason_phrase_and_status(client, store, config, advice):
    project = FakeProject(client, store, config=config)
    response = project.setup()
    assert response.status_code == 422
    assert advice in response.status
    assert project_status(store, project.stored).warnings == (response.json["error"],)
    project.config = config_with("Disease")
    assert project.setup().status_code == 200
    assert project_status(store, project.stored).warnings == ()


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({"treshold": 1}, "Unknown setting 'treshold'"),
        ({"threshold": 50}, "less than or equal to 1"),
        ({"schedule": "nightly\r\nX-Header: 1"}, "five cron fields"),
        ({"corpus": "ncbi"}, "curaloop fetch ncbi"),
        ("{threshold: 1", "must be a JSON object"),
    ],
)
def test_bad_extra_params_are_explained_in_the_reason_phrase(project, given, advice):
    response = project.setup(given)
    assert response.status_code in (400, 422)
    assert advice in response.status
    assert "\n" not in response.status


def test_concept_is_shown_with_its_name_and_a_correction_is_used_next_time(client, store):
    project = FakeProject(client, store, config=config_with("Disease", extra=CONCEPTS))
    task = project.add(TEXT)
    span, concept = project.predict(task)["result"]
    assert concept["id"] == span["id"]
    assert concept["value"]["text"][0].lower() == "mesh:d001249 (asthma)"

    concept["value"]["text"] = ["d055963 "]
    project.submit(task, [span, concept])
    assert project.exported()[0].spans[0].concepts == ("MESH:D055963",)
    _, concept = project.predict(project.add("She has asthma."))["result"]
    assert concept["value"]["text"][0].startswith("MESH:D055963")


def test_concept_that_no_control_let_the_curator_check_is_not_asserted(project):
    project.correct(TEXT)
    assert [span.concepts for span in project.exported()[0].spans] == [(), ()]
    assert "MESH:D001249" in project.predict(project.add(TEXT))["result"][1]["meta"]["text"][0]


def test_marking_one_mention_offers_its_repeats_and_abbreviation(project):
    text = (
        "Zeta fog syndrome (ZFS) is rare. ZFS is not zfs, but zeta fog syndrome is. Late zeta fog syndrome."
    )
    drawn, on_screen = region(text, "Zeta fog syndrome", "Disease"), region(text, "Late zeta fog", "Disease")
    task = {"id": 1, "data": {"text": text}, "drafts": [{"result": [on_screen]}]}
    [offered] = project.ask([task], context={"result": [drawn]})
    assert [words for words, _ in marked(offered["result"])] == ["ZFS", "ZFS", "zeta fog syndrome"]


@pytest.mark.parametrize("route", ["/setup", "/predict", "/webhook"])
@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"{}", b"\xff\xfe\x00", b'{"project": "x"}', b"[" * 10**5]
)
def test_malformed_body_gets_400(client, route, body):
    assert client.post(route, data=body, content_type="application/json").status_code == 400


def test_recorded_requests_are_all_accepted(client, real_data):
    recorded = sorted((real_data.parent / "label-studio" / "payloads").glob("*.json"))
    if not recorded:
        pytest.skip("no recorded requests beside the real data")
    for file in recorded:
        response = client.post(f"/{file.stem.split('_')[0]}", json=json.loads(file.read_text()))
        assert response.status_code == 200, (file.name, response.json)
