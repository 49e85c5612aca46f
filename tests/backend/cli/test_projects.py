"""The commands on a project that is attached by hand, run as a user runs them."""

import json
import subprocess
import sys

import pytest

from backend.library.dictionaries import import_dictionary
from backend.loop.projects import configure
from corpora import read
from corpora.errors import UserError
from corpora.formats import WRITABLE
from corpora.vocabularies.dictionary import Concept, Dictionary
from tests.backend.genes import annotate_genes
from tests.backend.label_studio import FakeStudio
from tests.backend.requests import FakeProject, config_with, mentions
from tests.processes import Installation

TEXT = "Patients given aspirin developed asthma."


def test_help_does_not_import_torch():
    script = (
        "import sys; from backend.cli.app import app; assert not {'torch', 'sqlalchemy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_status_lists_labels_and_what_is_wrong(client, store, run):
    project = FakeProject(client, store, config=config_with("disease", "My drug"))
    project.annotate(TEXT, ("asthma", "disease"))
    text = run("status").stdout
    assert "Label disease: the model's Disease" in text
    assert "curaloop project set 1 --map 'My drug=LABEL' (CellLine or Chemical or Gene" in text
    assert "there is no sync" in text
    assert json.loads(run("status", "--json").stdout)["projects"][0]["annotations"]["reviewed"] == 1


def test_project_set_adds_to_the_map_and_keeps_the_rest(client, store, run):
    project = FakeProject(client, store, config=config_with("Illness", "Drug"))
    project.setup()
    run("project", "set", 1, "--map", "Illness=Disease", "--threshold", "0.2")
    run("project", "set", 1, "--map", "Drug=Chemical", "--schedule", "off")
    settings = json.loads(run("project", "show", 1, "--json").stdout)["settings"]
    assert (settings["threshold"], settings["schedule"]) == (0.2, None)
    assert project.suggested(TEXT) == [("aspirin", "Drug"), ("asthma", "Illness")]
    with pytest.raises(UserError, match="'strategy'"):
        run("project", "set", 1, "--strategy", "best", "--threshold", "0.9")
    assert project.stored.settings.threshold == 0.2


@pytest.mark.parametrize("format", [name for name in WRITABLE if name != "diann"])
def test_project_exports_in_every_format(project, run, tmp_path, format):
    project.correct(TEXT)
    project.correct("Skipped.", was_cancelled=True)
    done = run("export", "--project", 1, "--to", format, "-o", tmp_path / "out")
    assert [mentions(document) for document in read(tmp_path / "out")] == [
        [("aspirin", "Chemical"), ("asthma", "Disease")]
    ]
    assert "Left out 1 task(s) that were only skipped" in done.stderr


def test_disability_project_exports_as_diann(client, store, run, tmp_path):
    project = FakeProject(client, store, config=config_with("Disability"))
    project.annotate("Niños con sordera.", ("sordera", "Disability"))
    run("export", "--project", 1, "--to", "diann", "-o", tmp_path / "out")
    assert [mentions(document) for document in read(tmp_path / "out")] == [[("sordera", "Disability")]]


def test_predict_tags_plain_text_with_the_starter(run, tmp_path):
    (tmp_path / "note.txt").write_text(TEXT)
    document = json.loads(run("predict", tmp_path / "note.txt").stdout)
    assert [TEXT[span["start"] : span["end"]] for span in document["spans"]] == [
        "Patients",
        "aspirin",
        "asthma",
    ]


@pytest.mark.slow
def test_train_models_and_predict_work_together(client, store, run, tmp_path):
    project = FakeProject(client, store, config=config_with("Disease", "Locus"))
    annotate_genes(project, 20)
    run("project", "set", 1, "--retrain-after", 25)
    assert json.loads(run("train", "--project", 1, "--if-due", "--json").stdout)["outcome"] == "not-due"
    trained = json.loads(run("train", "--project", 1, "--json", "--out", tmp_path / "model").stdout)
    assert trained["outcome"] == "promoted"
    assert f"{trained['version']} serving" in " ".join(run("models", "list").stdout.split())
    assert "Locus" in json.loads(run("models", "show", "v1", "--json").stdout)["card"]["labels"]
    (tmp_path / "note.txt").write_text("The KWP9001 gene was sequenced in family 2.")
    by_version, by_folder = (
        run("predict", tmp_path / "note.txt", "--model", m) for m in ("v1", tmp_path / "model")
    )
    assert by_version.stdout == by_folder.stdout
    assert '"Locus"' in by_folder.stdout
    assert "starter" in run("models", "rollback", "--project", 1).stdout
    run("models", "promote", "v1")
    assert project.setup().json["model_version"] == trained["version"]


def test_purge_asks_first(project, run):
    project.correct(TEXT)
    with pytest.raises(UserError, match="Nothing was erased"):
        run("project", "purge", 1, input="n\n")
    run("project", "purge", 1, input="y\n")
    assert json.loads(run("status", "--json").stdout)["projects"] == []


@pytest.mark.slow
def test_failed_training_gives_an_outcome_and_a_failing_exit(tmp_path):
    done = Installation(tmp_path / "home").run("train", "--project", 7, "--if-due", "--json", ok=False)
    assert json.loads(done.stdout)["outcome"] == "failed"
    assert "Project 7 is not known" in done.stderr


def test_vocabularies_are_set_label_by_label_and_shown(run, project, store):
    project.setup()
    import_dictionary(store, Dictionary("lungs", "Disease", (Concept("asthma", "OWN:1"),)))
    run("project", "set", 1, "--vocabulary", "Disease=lungs", "--vocabulary", "Disease=shipped")
    shown = run("project", "set", 1, "--vocabulary", "Chemical=none").stdout
    assert shown.count("Vocabularies: ") == shown.count("Vocabularies: lungs, shipped") == 1
    with pytest.raises(UserError, match="lugns"):
        configure(store, project.stored, {"vocabulary": "Disease=lugns"})
    assert "set for 'Desease'" in run("project", "set", 1, "--vocabulary", "Desease=lungs").stdout


def test_sync_lists_what_it_takes_for_deleted_and_drops_lost_work(run, project, tmp_path):
    studio = FakeStudio(project)
    gone, backup = studio.annotate("gout", "gout"), studio.back_up()
    studio.annotate("mumps", "mumps")
    studio.restore(backup)
    kept = studio.annotate("acne")
    studio.reachable = False
    studio.delete(gone)
    studio.edit(kept, "acne")
    done = run("sync", "--project", 1, "--from", studio.export(tmp_path / "export.json"), "--whole")
    assert "Taken for deleted: annotation 1 of task 1" in done.stdout
    assert "has lost 1 annotation" in done.stderr
    assert run("sync", "--project", 1, "--drop-lost").stdout == "Deleted 1 lost annotation.\n"
    assert studio.exported() == {"acne": ["acne"]}
