import json

from corpora import Document, Span, write


def asthma(path, label, id):
    write([Document("She has asthma.", id="1", spans=(Span(8, 14, label, concepts=(id,)),))], path)
    return path


def test_bioreds_types_are_scored_against_the_standard_labels(run, tmp_path):
    gold = asthma(tmp_path / "gold.jsonl", "DiseaseOrPhenotypicFeature", "D001249")
    found = asthma(tmp_path / "found.jsonl", "Disease", "MESH:D001249")
    options = ("--json", "--no-tags", "--label", "DiseaseOrPhenotypicFeature")
    scores = json.loads(run("score", gold, found, *options).stdout)
    assert (scores["exact"]["labels"]["Disease"]["f1"], scores["concepts"]["correct"]) == (1, 1)


def test_the_starter_is_evaluated_on_bioreds_types_without_a_map(run, tmp_path):
    run("import", asthma(tmp_path / "gold.jsonl", "DiseaseOrPhenotypicFeature", "D001249"), "--corpus", "own")
    scores = json.loads(run("evaluate", "--corpus", "own", "--split", "train", "--json", "--no-tags").stdout)
    assert (scores["exact"]["micro"]["f1"], scores["concepts"]["correct"]) == (1, 1)
