"""Suggested relations, as the lines of a prediction."""

from dataclasses import replace
from itertools import product

from backend.loop import projects
from backend.loop.suggesters.relations import relation_model
from backend.studio import payloads, results
from backend.studio.label_config import parse
from tests.backend.lines import ASPIRIN, ASTHMA, GOUT, HEPARIN, LinedTask, config_relating, suggest_always
from tests.backend.requests import CONFIG, config_with

INDUCING = "Heparin-induced thrombocytopenia. We report two patients with thrombocytopenia caused by heparin."


def test_types_are_read_in_any_case_of_the_tags_and_once():
    tag = '<relations><RELATION Value="CID"/><Relation value="CID"/><Relation/><Relation value="a b"/></relations>'
    assert parse(config_with("Disease", extra=tag)).relation_types == ("CID", "a b")


def test_pair_has_one_line_between_the_mentions_that_share_a_sentence_with_all_its_types(
    project, monkeypatch
):
    project.config = config_relating("cid", "association")
    suggest_always(
        monkeypatch,
        ("Association", GOUT, HEPARIN),
        ("Association", ASPIRIN, ASTHMA),
        ("CID", ASPIRIN, ASTHMA),
    )
    task = LinedTask(project, "The asthma was new. Aspirin caused asthma. Heparin was given for gout.")
    assert task.shown() == [("Aspirin", "asthma", "association", "cid"), ("gout", "Heparin", "association")]
    first, second = (item for item in task.result if item["type"] == "relation")
    assert (first["direction"], second["direction"]) == ("right", "bi")
    assert {item["value"]["start"] for item in task.result if item.get("id") == first["to_id"]} == {35}


def test_crowded_text_gets_only_its_likeliest_lines(project, monkeypatch):
    project.config = config_relating("CID")
    drugs = {"aspirin": ASPIRIN, "heparin": HEPARIN, "morphine": "MESH:D009020", "caffeine": "MESH:D002110"}
    ills = {"asthma": ASTHMA, "gout": GOUT, "hypertension": "MESH:D006973", "seizures": "MESH:D012640"}
    suggest_always(monkeypatch, *(("CID", *ids) for ids in product(drugs.values(), ills.values())))
    task = LinedTask(project, f"Patients took {', '.join(drugs)}. They had {', '.join(ills)}.")
    assert set(task.shown()) == {(*words, "CID") for words in list(product(drugs, ills))[:12]}


def test_config_without_relations_gets_none(project):
    project.config = CONFIG
    assert LinedTask(project).shown() == []


def test_relations_are_suggested_until_they_are_turned_off(project, store, monkeypatch):
    suggest_always(monkeypatch, ("CID", ASPIRIN, ASTHMA))
    project.config = config_relating("CID")
    project.setup()
    text = "Aspirin caused asthma."
    before, version = LinedTask(project, text), project.setup().json["model_version"]
    projects.configure(store, project.stored, {"relations": "off"})
    assert [before.shown(), LinedTask(project, text).shown()] == [[("Aspirin", "asthma", "CID")], []]
    assert project.setup().json["model_version"] != version


def test_stored_prediction_is_out_of_date_when_only_a_relation_has_changed(project, monkeypatch):
    project.config = config_relating("CID", "treats")
    task, sent = project.add("Aspirin caused asthma."), []
    for name in ("CID", "treats"):
        suggest_always(monkeypatch, (name, ASPIRIN, ASTHMA))
        sent.append(project.predict(task))
    assert results.carried_suggestion(sent[0]["result"]) != results.carried_suggestion(sent[1]["result"])
    stored = payloads.Prediction(**sent[0])
    *regions, line = sent[0]["result"]
    assert results.is_same(stored, sent[0])
    assert not results.is_same(stored, sent[0] | {"result": [*regions, line | {"labels": ["treats"]}]})


def test_starter_relates_a_drug_to_what_it_induces_under_the_projects_names_here_and_on_the_try_page(
    project, client
):
    project.config = config_relating("induces", labels=("Illness", "Drug"))
    project.setup('{"map": ["Illness=Disease", "Drug=Chemical", "induces=CID"]}')
    assert LinedTask(project, INDUCING).shown() == [("Heparin", "thrombocytopenia", "induces")]
    page = client.post("/projects/1/try", data={"text": INDUCING}).text
    assert "1 relation<" in page and "<td>induces</td>" in page


def test_english_model_without_relations_borrows_the_starters(starter):
    bare = starter.with_relations(None)
    assert relation_model(bare, ["CID"]).types == starter.relations.types
    assert relation_model(bare.with_spans(card=replace(bare.card, language="es")), ["CID"]) is None
