"""An export has the relations that curators submitted, and names the tasks where they may have meant more."""

import json

import corpora
from backend.reports.publishing.export import Export
from tests.backend.lines import (
    ASPIRIN,
    ASTHMA,
    FEVER,
    GOUT,
    HEPARIN,
    TEXT,
    LinedTask,
    config_relating,
    pairs,
    suggest_always,
)


def test_pubtator_has_each_pair_and_type_once_and_the_notes_name_what_is_in_doubt(
    project, monkeypatch, tmp_path
):
    suggest_always(monkeypatch, ("CID", ASPIRIN, ASTHMA), ("CID", HEPARIN, GOUT))
    early = LinedTask(project, "An early task on gout.")
    early.save()
    project.config = config_relating("CID", "treats")
    task = LinedTask(project, TEXT)
    task.remove("asthma")
    task.link("gout", GOUT, FEVER)
    task.retype("Heparin", "gout", "CID", "treats")
    task.draw("gout", "Aspirin", "CID")
    task.draw("Aspirin", "Heparin")
    task.save()
    export = Export(project.store, project.stored, format="pubtator")
    corpora.write(export.documents(), tmp_path / "out.pubtator", format="pubtator")
    rows = [line.split("\t")[1:] for line in (tmp_path / "out.pubtator").read_text().splitlines()]
    assert sorted(row for row in rows if len(row) == 3) == [
        ["CID", ASPIRIN, FEVER],
        ["CID", ASPIRIN, GOUT],
        ["CID", HEPARIN, GOUT],
        ["related", ASPIRIN, HEPARIN],
        ["treats", HEPARIN, GOUT],
    ]
    named = {"went with its mention": task, "no type": task, "several ids": task, "may lack relations": early}
    for words, concerned in named.items():
        [note] = [note for note in export.notes() if words in note]
        assert note.endswith(f": {concerned.id}.")


def test_notes_name_the_task_of_a_derived_line_and_of_one_that_relates_no_concepts(project, monkeypatch):
    suggest_always(monkeypatch, ("CID", ASPIRIN, ASTHMA), ("CID", HEPARIN, GOUT))
    project.config = config_relating("CID")
    mended, unlinked = LinedTask(project), LinedTask(project, f"{TEXT} Again.")
    mended.remove("gout")
    mended.mark("for gout", "Disease", GOUT)
    unlinked.link("gout")
    for task in (mended, unlinked):
        task.save()
    export = Export(project.store, project.stored)
    assert [len(document.relations) for document in export.documents()] == [2, 2]
    for words, concerned in {"exported as derived": mended, "mention with no id": unlinked}.items():
        [note] = [note for note in export.notes() if words in note]
        assert note.endswith(f": {concerned.id}.")
    assert pairs(project.exported(as_submitted=True)[0]) == {("CID", ASPIRIN, ASTHMA)}


def test_imported_corpus_keeps_its_novelty_and_its_pairs_on_the_lines_that_curators_leave(project, tmp_path):
    project.config = config_relating("Association", "Bind")
    given = tmp_path / "in.pubtator"
    given.write_text(
        "7|t|Aspirin and heparin in gouty fever.\n7|a|\n"
        "7\t0\t7\tAspirin\tChemical\tD001241\n7\t12\t19\theparin\tChemical\tD006493\n"
        "7\t23\t34\tgouty fever\tDisease\tD006073|D005334\n"
        "7\tAssociation\tD006073\tD001241\tNovel\n7\tAssociation\tD001241\tD006493\tNo\n"
    )
    corpora.write(corpora.read(given), tmp_path / "tasks.json", format="label-studio")
    [task] = json.loads((tmp_path / "tasks.json").read_text())
    result = task["annotations"][0]["result"]
    [_, between_chemicals] = (item for item in result if item["type"] == "relation")
    between_chemicals["labels"] = ["Bind"]
    event = project.submission(project.add(task["data"]), result)
    project.send(event | {"task": event["task"] | {"meta": task["meta"]}})
    corpora.write(project.exported(), tmp_path / "out.pubtator", format="pubtator")
    rows = [line.split("\t")[1:] for line in (tmp_path / "out.pubtator").read_text().splitlines()]
    assert [(row[0], {*row[1:3]}, *row[3:]) for row in rows if row and row[0].isalpha()] == [
        ("Association", {ASPIRIN, GOUT}, "Novel"),
        ("Bind", {ASPIRIN, HEPARIN}),
    ]
