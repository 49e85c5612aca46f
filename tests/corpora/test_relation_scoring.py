from dataclasses import replace

from corpora import Document, Span, score
from corpora.document import Relation
from corpora.relations import typed_pairs
from corpora.scoring import Counts
from corpora.scoring.relations import RelationEdits, relation_edits

SPANS = (
    Span(0, 1, "Chemical", id="c", concepts=("D000001",)),
    Span(2, 3, "Disease", id="d", concepts=("D000002",)),
    Span(4, 5, "Gene", id="g", concepts=("3",)),
    Span(6, 7, "Gene", id="h", concepts=("4",)),
)


def document(*relations, types=None, id="1"):
    listed = tuple(
        Relation(name, tuple(ends), drawn=ends[0] in "cdgh") for name, *ends in map(str.split, relations)
    )
    return Document("c d g h", id=id, spans=SPANS, relations=listed, relation_types=types)


GOLD = document("Bind c g", "Association d g", "Association g h")
FOUND = document("Bind NCBIGene:3 MESH:D000001", "Bind c g", "Positive_Correlation g d", "Bind c h")


def test_pairs_ignore_the_type_and_neither_counts_a_relation_twice():
    scores = score([GOLD], [FOUND], bootstrap=10)
    assert (scores.relations.pairs.micro, scores.relations.typed.micro) == (Counts(2, 1, 1), Counts(1, 2, 2))
    assert scores.relations.pairs.labels["Chemical-Gene"] == Counts(1, 1, 0)
    assert scores.relations.typed.labels["Association"] == Counts(0, 0, 2)
    record = scores.to_json()
    assert (
        record["relations"]["pairs"].keys() == record["relations"]["typed"].keys() == record["exact"].keys()
    )


def test_wrong_type_is_one_edit():
    assert relation_edits(typed_pairs(GOLD), typed_pairs(FOUND)) == RelationEdits(1, 1, 1, 1)


def test_direction_counts_only_in_the_typed_score():
    scores = score([document("Regulates g h")], [document("Regulates h g")]).relations
    assert (scores.pairs.micro, scores.typed.micro) == (Counts(1, 0, 0), Counts(0, 1, 1))


def test_document_is_scored_only_for_the_types_that_it_annotates():
    gold = [document(types=("CID",)), document(types=(), id="2")]
    found = [document("CID c d", "Bind c g", id=id) for id in "12"]
    assert score(gold, found).relations.typed.labels == {"CID": Counts(fp=1)}
    assert score(gold, found, relation_types=["Bind"]).relations is None
    assert "relations" not in score([document()], found).to_json()


def test_gold_line_with_no_type_is_neither_right_nor_wrong():
    gold = document("related c d", "Bind c g", types=("CID", "Bind"))
    assert score([gold], [document("CID c d", "Bind c g")]).relations.typed.micro == Counts(1, 0, 0)


def test_relations_of_a_missing_or_altered_document_are_missed():
    gold = [GOLD, replace(GOLD, id="2")]
    assert score(gold, [replace(GOLD, text="c d g x")]).relations.pairs.micro == Counts(0, 0, 6)
