import json

from corpora import Document, Span, write


def test_a_concept_is_found_by_a_misspelled_name_with_nothing_fetched(run):
    found = json.loads(run("concepts", "search", "olanzapin", "--label", "chemical", "--json").stdout)
    assert list(found[0]) == ["id", "name", "label", "score"]
    assert (found[0]["id"], found[0]["label"]) == ("MESH:D000077152", "Chemical")
    assert "Renal Insufficiency, Chronic" in run("concepts", "search", "D051436").stdout


def test_an_id_finds_its_concept_and_nothing_else(run):
    found = json.loads(run("concepts", "search", "C076029", "--json").stdout)
    assert [concept["id"] for concept in found] == ["MESH:D000077152"]


def test_a_retired_id_scores_as_its_successor_unless_ids_are_taken_as_published(run, tmp_path):
    sides = {tmp_path / "gold.jsonl": "C076029", tmp_path / "found.jsonl": "MESH:D000077152"}
    for path, id in sides.items():
        write([Document("olanzapine", id="1", spans=(Span(0, 10, "Chemical", concepts=(id,)),))], path)

    def correct(*arguments):
        return json.loads(run("score", *arguments, "--json", "--no-tags").stdout)["concepts"]["correct"]

    assert (correct(*sides), correct(*reversed(sides)), correct(*sides, "--as-published")) == (1, 1, 0)
