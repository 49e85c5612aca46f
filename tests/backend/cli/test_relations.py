"""Relations in `predict`, `score` and `evaluate`."""

import json
from dataclasses import replace

import pytest

from corpora import Document, Span, write
from corpora.document import Relation
from corpora.errors import UserError

TEXT = "Olanzapine-induced diabetes. Olanzapine caused diabetes in a man. BRAF mutations are associated with melanoma."
# BC5CDR's id for olanzapine has been retired.
RETIRED, OLANZAPINE, DIABETES = "C076029", "MESH:D000077152", "MESH:D003920"
GOLD = Document(
    TEXT,
    id="1",
    spans=(
        Span(0, 10, "Chemical", concepts=(RETIRED,)),
        Span(19, 27, "Disease", concepts=("D003920",)),
        Span(29, 39, "Chemical", concepts=(RETIRED,)),
        Span(47, 55, "Disease", concepts=("D003920",)),
    ),
    relations=(Relation("CID", (RETIRED, "D003920")),),
)


@pytest.fixture
def gold(tmp_path):
    write([GOLD], tmp_path / "gold.pubtator", format="pubtator")
    return tmp_path / "gold.pubtator"


def relations(done):
    return [(r["type"], *r["arguments"]) for r in json.loads(done.stdout).get("relations", ())]


def test_relations_are_given_only_when_asked_for(run, gold):
    assert relations(run("predict", gold)) == []
    done = run("predict", gold, "--relation", "cid")
    assert relations(done) == [("CID", OLANZAPINE, DIABETES)]
    assert 0.5 < json.loads(done.stdout)["relations"][0]["attributes"]["score"] < 1
    assert relations(run("predict", gold, "--relation", "CID", "--threshold", 0.999)) == []


def test_all_types_bring_the_labels_that_they_join(run, gold):
    found = relations(run("predict", gold, "--relation", "all"))
    assert {("Association", "MESH:D008545", "NCBIGene:673"), ("CID", OLANZAPINE, DIABETES)} <= set(found)


def test_kept_concepts_are_related_as_the_file_spells_them(run, gold):
    done = run("predict", gold, "--keep", "concepts", "--relation", "CID", "--to", "pubtator")
    assert done.stdout == gold.read_text()


def test_input_relations_are_left_out_with_a_warning(run, gold):
    done = run("predict", gold, "--keep", "spans")
    assert relations(done) == []
    assert "1 relation of the input left out" in done.stderr


def test_keeping_concepts_needs_some_and_a_type(run, tmp_path):
    write([Document(TEXT)], tmp_path / "bare.jsonl")
    with pytest.raises(UserError, match="Add --relation"):
        run("predict", tmp_path / "bare.jsonl", "--keep", "concepts")
    done = run("predict", tmp_path / "bare.jsonl", "--keep", "concepts", "--relation", "all")
    assert "No span of the input has a concept" in done.stderr


def test_species_chooses_among_genes(run, tmp_path):
    write([Document("BRAF mutations are common.")], tmp_path / "in.jsonl")
    done = run("predict", tmp_path / "in.jsonl", "--label", "Gene", "--species", "mouse")
    assert json.loads(done.stdout)["spans"][0]["concepts"] == ["NCBIGene:109880"]


def test_score_replaces_a_relations_retired_id(run, gold, tmp_path):
    found = (Relation("CID", (OLANZAPINE, DIABETES)), Relation("Bind", (OLANZAPINE, "NCBIGene:673")))
    write([replace(GOLD, spans=(), relations=found)], tmp_path / "found.jsonl")

    def score(*options):
        return run("score", gold, tmp_path / "found.jsonl", "--no-tags", *options)

    def typed(*options):
        return json.loads(score("--json", *options).stdout)["relations"]["typed"]["micro"]

    assert (typed()["tp"], typed()["fp"], typed("--relation", "cid")["fp"]) == (1, 1, 0)
    assert typed("--as-published")["tp"] == 0
    assert "The gold has no Bind relations" in score().stderr
    assert "Typed relations F1" in score().stdout


@pytest.mark.parametrize("options", [(), ("--keep", "concepts")])
def test_evaluate_scores_the_types_that_an_imported_corpus_shows(run, gold, options):
    run("import", gold, "--corpus", "own", "--split", "test")
    scores = json.loads(run("evaluate", "--corpus", "own", "--json", "--no-tags", *options).stdout)
    assert {name: own["f1"] for name, own in scores["relations"]["typed"]["labels"].items()} == {"CID": 1}
