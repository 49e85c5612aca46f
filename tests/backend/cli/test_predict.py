"""`predict` with chosen labels, kept spans, or a project, and the rulings that it then follows."""

import json

import pytest

from corpora.errors import UserError
from tests.backend.requests import FakeProject, config_with

TEXT = "Patients given aspirin developed asthma."
ASTHMA = ["MESH:D001249"]


@pytest.fixture
def predict(run, suggester, tmp_path):
    def invoke(*options, spans=()):
        marked = [{"start": TEXT.index(w), "end": TEXT.index(w) + len(w), **rest} for w, rest in spans]
        (tmp_path / "in.jsonl").write_text(json.dumps({"id": "a", "text": TEXT, "spans": marked}))
        document = json.loads(run("predict", tmp_path / "in.jsonl", *options).stdout)
        return [(TEXT[s["start"] : s["end"]], s["label"], s.get("concepts", [])) for s in document["spans"]]

    return invoke


@pytest.fixture
def illnesses(client, store):
    project = FakeProject(client, store, config=config_with("Illness", "Person"))
    project.setup({"label_map": {"Illness": "Disease"}})
    return project


@pytest.mark.parametrize("typed", ["Disease", "disease", "DiseaseOrPhenotypicFeature"])
def test_label_chooses_what_is_given(predict, typed):
    assert predict("--label", typed) == [("asthma", "Disease", ASTHMA)]


def test_every_label_is_given_unless_some_are_chosen(predict):
    assert [label for _, label, _ in predict()] == ["Species", "Chemical", "Disease"]
    assert predict("--label", "all") == predict()


def test_unknown_label_and_threshold_with_keep_are_refused(predict):
    with pytest.raises(UserError, match=r"no label 'Planet'\. It has: .*Disease"):
        predict("--label", "Disease,Planet")
    with pytest.raises(UserError, match="cannot go with --threshold"):
        predict("--keep", "spans", "--threshold", 0.5)


@pytest.mark.parametrize("options", [(), ("--project", 1)])
def test_kept_spans_get_new_concepts_and_others_stay_as_they_are(predict, illnesses, options):
    spans = [
        ("given", {"label": "Verb", "concepts": ["V:1"]}),
        ("asthma", {"label": "disease", "concepts": ["X:1"]}),
    ]
    assert predict("--keep", "spans", *options, spans=spans) == [
        ("given", "Verb", ["V:1"]),
        ("asthma", "disease", ASTHMA),
    ]


def test_project_gives_its_label_names_and_rulings(predict, illnesses, run):
    assert (
        "is now pinned"
        in run("terms", "pin", "patients", "--project", 1, "--label", "Person", "--concept", "P:1").stdout
    )
    assert predict("--project", 1) == [("Patients", "Person", ["P:1"]), ("asthma", "Illness", ASTHMA)]
    assert predict("--project", 1, "--label", "illness") == [("asthma", "Illness", ASTHMA)]
    run("terms", "block", "asthma", "--project", 1)
    assert predict("--project", 1, "--model", "starter") == [("Patients", "Person", ["P:1"])]
    assert json.loads(run("terms", "show", "asthma", "--project", 1, "--json").stdout)["state"] == "blocked"
