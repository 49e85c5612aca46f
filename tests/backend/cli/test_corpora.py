"""Importing, converting and scoring, run as a user runs them."""

import json
import subprocess
import sys

import pytest

from backend.library.dictionaries import list_dictionaries, load_dictionary
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept
from tests.corpora.samples import PUBTATOR


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.txt").write_text(PUBTATOR, encoding="utf-8")
    return tmp_path / "gold.txt"


def test_import_is_all_or_nothing_and_adds_no_duplicates(run, gold, tmp_path):
    (tmp_path / "bad.txt").write_text("3|t|Gout.\n3\t1\t5\tGout\tDisease\n")
    with pytest.raises(UserError, match=r"bad\.txt, line 2"):
        run("import", gold, tmp_path / "bad.txt", "--corpus", "mine")
    assert json.loads(run("corpus", "list", "--json").stdout) == []
    assert "2 documents added" in run("import", gold, "--corpus", "mine", "--map", "Chemical=Drug").stdout
    again = run("import", gold, "--corpus", "mine", "--map", "Chemical=Drug", "--json")
    assert json.loads(again.stdout) == {
        "added": 0,
        "updated": 0,
        "unchanged": 2,
        "spans": {"Drug": 1, "Disease": 4},
    }
    assert "2 documents (2 train)" in run("corpus", "list").stdout
    run("corpus", "remove", "mine", input="y\n")
    assert "no corpora" in run("corpus", "list").stdout


def test_convert_and_export_spell_as_biored_does(run, gold):
    run("import", gold, "--corpus", "mine")
    for command in (("convert", gold), ("export", "--corpus", "mine")):
        written = run(*command, "--to", "pubtator", "--spelling", "BioRED").stdout
        assert "1\t0\t7\tAspirin\tChemicalEntity\tD001241\n" in written


def test_convert_keeps_results_and_losses_apart(run, gold):
    done = run("convert", gold, "--to", "conll")
    assert done.stdout.startswith("-DOCSTART- (1)\tO\n\nAspirin\tB-Chemical\n")
    assert "6 concept ids dropped" in done.stderr and "1 relations dropped" in done.stderr


def test_convert_reads_a_pipe_and_ends_a_mistake_with_one_message():
    def convert(content):
        command = [sys.executable, "-m", "backend.cli", "convert", "-", "--to", "pubtator"]
        return subprocess.run(command, input=content.encode(), capture_output=True)

    assert convert(PUBTATOR).stdout.decode() == PUBTATOR
    failed = convert(PUBTATOR.replace("16\t22", "15\t21"))
    assert failed.returncode == 1
    assert failed.stderr.startswith(b"Error: stdin, line 4") and failed.stderr.count(b"\n") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--to", "csv"], "input only"), (["--to", "brat"], "-o"), (["--to", "jsonl", "--map", "A"], "OLD=NEW")],
)
def test_convert_refuses_what_it_cannot_do(run, gold, options, message):
    with pytest.raises(UserError, match=message):
        run("convert", gold, *options)


def test_score_compares_two_formats_and_reports_a_missing_document(run, gold, tmp_path):
    run("convert", gold, "--to", "brat", "-o", tmp_path / "brat")
    for name in ("2.txt", "2.ann"):
        (tmp_path / "brat" / name).unlink()
    done = run("score", gold, tmp_path / "brat", "--json", "--no-tags")
    scores = json.loads(done.stdout)
    assert scores["exact"]["micro"] == {
        "precision": 1.0,
        "recall": 0.6,
        "f1": 0.75,
        "tp": 3,
        "fp": 0,
        "fn": 2,
    }
    assert (
        scores["documents"]["missing"] == ["2"] and "1 document missing from the predictions" in done.stderr
    )
    table = run("score", gold, tmp_path / "brat", "--label", "disease").stdout
    assert "Chemical" not in table.split() and "Missed: 2" in table and "'Gout' (Disease)" in table


def test_score_takes_ncbis_types_for_disease(run, gold, tmp_path):
    (tmp_path / "ncbi.txt").write_text(PUBTATOR.replace("\tDisease", "\tSpecificDisease"), encoding="utf-8")
    assert (
        json.loads(run("score", tmp_path / "ncbi.txt", gold, "--json", "--no-tags").stdout)["exact"]["micro"][
            "f1"
        ]
        == 1
    )


def test_score_of_unrelated_files_is_a_mistake(run, gold, tmp_path):
    (tmp_path / "other.txt").write_text("Something else.")
    with pytest.raises(UserError, match="nothing to score"):
        run("score", gold, tmp_path / "other.txt", "--no-tags")


def test_evaluate_scores_only_the_labels_that_the_corpus_annotates(run, tmp_path):
    text = "Patients given aspirin developed asthma."
    (tmp_path / "a.jsonl").write_text(
        json.dumps({"text": text, "spans": [{"start": 33, "end": 39, "label": "disease"}]})
    )
    run("import", tmp_path / "a.jsonl", "--corpus", "mine")
    with pytest.raises(UserError, match=r"no test split.*train"):
        run("evaluate", "--corpus", "mine")
    scores = json.loads(run("evaluate", "--corpus", "mine", "--split", "train", "--json", "--no-tags").stdout)
    assert {label: counts["f1"] for label, counts in scores["exact"]["labels"].items()} == {"disease": 1}
    with pytest.raises(UserError, match="predicts none of the labels"):
        run("evaluate", "--corpus", "mine", "--split", "train", "--map", "disease=Locus")


def test_dictionary_is_imported_replaced_and_removed(run, store, tmp_path):
    digests = set()
    for content in ("gout\n", "gout\tD006073\npodagra\tD006073\n"):
        (tmp_path / "terms").write_text(content)
        done = run("dictionary", "import", tmp_path / "terms", "--name", "mine", "--label", "Disease")
        digests.add(list_dictionaries(store)[0].digest)
    assert "2 terms for 1 Disease concept" in done.stdout and "replaces" in done.stdout and len(digests) == 2
    assert load_dictionary(store, "mine").concepts == (Concept("gout", "MESH:D006073", ("podagra",)),)
    assert "mine" in run("dictionary", "list").stdout
    run("dictionary", "remove", "mine")
    assert list_dictionaries(store) == []


def test_fetch_from_a_folder_gives_credit_and_can_be_repeated(run, real_data):
    assert "Doğan, Leaman and Lu" in run("fetch", "ncbi", "medic", "--from", real_data).stdout
    (fetched,) = json.loads(run("fetch", "NCBI", "--from", real_data, "--json").stdout)
    assert fetched["documents"] == {"train": 593, "dev": 100, "test": 100}
    assert fetched["spans"]["train"] == {"Disease": 5145}
    assert [d["public"] for d in json.loads(run("dictionary", "list", "--json").stdout)] == [True]


def test_two_lone_files_pair_whatever_their_names(run, tmp_path):
    (tmp_path / "gold.txt").write_text("<dis>Deaf</dis> and <dis>blind</dis>")
    (tmp_path / "run.txt").write_text("<dis>Deaf</dis> and blind")
    done = run("score", tmp_path / "gold.txt", tmp_path / "run.txt", "--json", "--no-tags")
    assert json.loads(done.stdout)["exact"]["micro"]["recall"] == 0.5
