"""Relations in the lead's commands and pages."""

import json

import pytest
from lxml import html

from backend.domain.digests import digest
from backend.domain.suggestions import Line, Suggestion
from backend.store.serving import suggestions
from corpora import Span
from tests.backend.related_task import ASPIRIN, ASTHMA, GOUT, SPANS, TEXT, RelatedTask, config, result


def report(run, command, *options):
    return json.loads(run(command, "--project", 1, "--json", *options).stdout)


def page(client, path):
    return html.fromstring(client.get(f"/projects/1{path}").data)


@pytest.fixture
def task(project):
    task = RelatedTask(project, "CID", "Treats")
    task.save(7, "Aspirin CID asthma", "Aspirin CID gout")
    task.save(12, "Aspirin CID asthma", "Aspirin Treats gout")
    return task


def test_agreement_scores_pairs_and_types(run, task, client):
    found = report(run, "agreement")
    pairs, typed = found["relations"]["pairs"], found["relations"]["typed"]
    assert (pairs["micro"]["f1"], typed["micro"]["f1"], typed["labels"]["Treats"]["fp"]) == (1, 0.5, 1)
    assert found["pairs"][0]["relations"] == found["relations"]
    assert "Relations' F1" in run("agreement", "--project", 1).stdout
    assert "100.0 for the pair alone" in page(client, "/agreement").text_content()
    assert "100.0 for pairs of concepts, and 50.0 with" in run("datasheet", "--project", 1).stdout


def test_agreement_leaves_out_work_from_before_the_config_had_relations(run, project):
    task = RelatedTask(project)
    task.save(7)
    project.config = config("CID")
    task.save(12, "Aspirin CID gout")
    assert "relations" not in report(run, "agreement")


def test_disagreement_on_relations_alone_is_listed_and_settled(run, task):
    [listed] = report(run, "disagreements")["disagreements"]
    assert listed["differences"] == []
    assert [(r["type"], r["arguments"], r["curators"], r["in_gold"]) for r in listed["relations"]] == [
        ("CID", ["MESH:D001241", "MESH:D006073"], ["7"], False),
        ("Treats", ["MESH:D001241", "MESH:D006073"], ["12"], True),
    ]
    assert "Aspirin → gout" in run("disagreements", "--project", 1).stdout
    run("settle", "--project", 1, "--task", task.id, "--curator", 7)
    assert (task.gold(), task.open()) == (["aspirin CID asthma", "aspirin CID gout"], [])


def test_page_keeps_the_ticked_relations_and_refuses_one_without_its_span(task, client):
    def post(**ticked):
        values = page(client, f"/disagreements/{task.id}").forms[-1].form_values()
        data = {"revision": [value for name, value in values if name == "revision"]}
        return client.post(f"/projects/1/disagreements/{task.id}", data=data | ticked)

    task.save(12, "Aspirin CID asthma", spans=(ASPIRIN, ASTHMA))
    refused = post(keep=[1])
    assert (refused.status_code, post(keep=[5]).status_code) == (422, 422)
    assert "“gout” as MESH:D006073" in refused.text
    assert ("keep", "1") in html.fromstring(refused.data).forms[-1].form_values()
    assert post(keep=[0, 1]).status_code == 303
    assert task.gold() == ["aspirin CID asthma", "aspirin CID gout"]


def test_datasheet_counts_the_relations_that_the_format_holds(run, task):
    task.save(12, "Aspirin CID asthma", "Aspirin CID rash", spans=(*SPANS, "rash"))
    found = report(run, "datasheet")["relations"]
    assert (found["total"], found["without_id"]) == (1, 1)
    assert found["types"] == {
        "CID": {"documents": 1, "relations": 1, "distinct_pairs": 1},
        "Treats": {"documents": 1, "relations": 0, "distinct_pairs": 0},
    }
    assert " and 2 relations." in run("datasheet", "--project", 1, "--to", "conll").stdout


def test_progress_says_what_became_of_each_suggested_relation(run, project, store, client):
    project.config = config("CID", "Treats")
    project.setup()
    ids = {
        "Aspirin": "D001241",
        "asthma": "D001249",
        "gout": "D006073",
        "wheezing": "D012135",
        "rash": "D005076",
    }
    spans = tuple(
        Span(TEXT.index(w), TEXT.index(w) + len(w), "Disease" if n else "Chemical", concepts=(f"MESH:{id}",))
        for n, (w, id) in enumerate(ids.items())
    )
    lines = tuple(Line("CID", (*spans[0].concepts, *spans[n].concepts), (0, n)) for n in range(1, 5))
    shown = Suggestion("a" * 12, project.add(TEXT), digest(TEXT), "none", spans, 0.5, relations=lines)
    with store.write() as session:
        suggestions.keep(session, project.stored.id, [shown])
    marks = ASPIRIN, ASTHMA, GOUT, "wheezing=D012135", "caused=D005076"
    drawn = json.dumps(result(marks, ["Aspirin CID asthma", "Aspirin Treats gout", "asthma Treats gout"]))
    for number, span in enumerate(spans[:4]):
        drawn = drawn.replace(f'"mtext{span.start}{span.label}"', f'"{shown.span_id(number)}"')
    project.submit(shown.task_id, json.loads(drawn))
    found = report(run, "progress")
    outcomes = found["overall"]["relations"]
    assert outcomes["counts"] == dict.fromkeys(("accepted", "retyped", "removed", "added", "lost"), 1)
    assert (outcomes["shares"]["accepted"], outcomes["shares"]["added"], found["relations"]) == (
        0.25,
        1 / 3,
        3,
    )
    assert {name: own["suggested"] for name, own in found["by_relation"].items()} == {"CID": 4, "Treats": 0}
    treats = found["by_relation"]["Treats"]
    assert (treats["counts"]["added"], treats["shares"]["added"]) == (2, 1)
    assert report(run, "datasheet")["relations"]["suggested"] == outcomes["counts"]
    assert "Retyped %" in run("progress", "--project", 1).stdout
    assert "of 4 suggested; 1 added" in page(client, "").text_content()


def test_audit_lists_each_lost_relation_until_it_is_drawn_again_or_dismissed(run, project):
    task, moved = RelatedTask(project, "CID"), ("Aspirin caused/Chemical=D001241", ASTHMA, GOUT)
    task.save(7, "Aspirin CID asthma", "Aspirin CID gout")
    task.save(7, spans=("caused/Chemical=D001241", ASTHMA, GOUT))
    found = report(run, "audit", "--no-model", "--kind", "relation")["findings"]
    assert [finding["reasons"][0].split(" went with")[0] for finding in found] == [
        "The CID relation between “caused” and “asthma”",
        "The CID relation between “caused” and “gout”",
    ]
    left = report(run, "audit", "--no-model", "--kind", "relation", "--dismiss", found[0]["id"])["findings"]
    assert left == found[1:]
    assert "went with its mention" in run("export", "--project", 1, "--to", "jsonl").stderr
    run("audit", "--project", 1, "--no-model", "--dismiss", left[0]["id"])
    assert "went with its mention" not in run("export", "--project", 1, "--to", "jsonl").stderr
    run("audit", "--project", 1, "--no-model", "--restore", left[0]["id"])
    task.save(7, "caused CID asthma", "caused CID gout", spans=moved)
    assert report(run, "audit", "--no-model", "--kind", "relation")["findings"] == []


def test_audit_lists_lines_that_do_not_say_what_they_mean(run, project):
    task = RelatedTask(project, "CID", "Treats")
    spans = ASPIRIN, "asthma=D001249|D012135", GOUT, "rash"
    task.save(7, "Aspirin CID asthma", "Aspirin - gout", "Aspirin CID rash", spans=spans)
    found = report(run, "audit", "--no-model", "--kind", "relation")["findings"]
    assert [finding["excerpt"]["mention"] for finding in found] == ["rash", "Aspirin", "asthma"]
    for finding, words in zip(found, ("no id", "no type", "every pair"), strict=True):
        assert words in finding["reasons"][0]
