import pytest

from corpora.document import Document, Relation, Span
from corpora.formats.jsonl.records import from_json, to_json
from corpora.relation_mentions import best_mentions
from corpora.relations import TypedPair, concept_relations, typed_pairs, with_relation_types

ASPIRIN, ASTHMA, ULCER, TP53 = "MESH:D001241", "MESH:D001249", "MESH:D014456", "NCBIGene:7157"
TEXT = "Asthma is common. Aspirin caused asthma and ulcers, but p53 and fog did not."


def span(words, label, id, *concepts):
    start = TEXT.index(words)
    return Span(start, start + len(words), label, id=id, concepts=concepts)


SPANS = (
    span("Asthma", "Disease", "a0", "D001249"),
    span("Aspirin", "Chemical", "c", "D001241"),
    span("asthma", "Disease", "a1", ASTHMA),
    span("asthma and ulcers", "Disease", "both", "D001249", "D014456"),
    span("p53", "Gene", "g", "7157"),
    span("fog", "Disease", "fog"),
)


def document(*relations):
    return Document(TEXT, spans=SPANS, relations=relations)


def test_lines_and_ids_in_any_spelling_or_direction_are_one_cid():
    drawn = [Relation("cid", ends) for ends in [("a0", "c"), ("c", "a1"), (ASPIRIN, "d001249")]]
    found = concept_relations(document(*drawn))
    pair = TypedPair("CID", ASPIRIN, ASTHMA)
    assert found.pairs == {pair: Relation("cid", ("D001241", "D001249"))}
    assert found.sources[pair] == tuple(drawn)


@pytest.mark.parametrize(("kind", "count"), [("Association", 1), ("related", 1), ("Regulates", 2)])
def test_only_a_directed_type_tells_the_two_orders_apart(kind, count):
    assert len(typed_pairs(document(Relation(kind, ("g", "c")), Relation(kind, ("c", "g"))))) == count


def test_two_types_on_one_pair_stay_two():
    pairs = typed_pairs(document(Relation("Bind", ("7157", ASPIRIN)), Relation("Association", ("c", "g"))))
    assert pairs == {TypedPair("Bind", ASPIRIN, TP53), TypedPair("Association", ASPIRIN, TP53)}


def test_line_on_several_ids_stands_for_every_pair_unless_it_names_one():
    line = Relation("CID", ("c", "both"))
    found = concept_relations(document(line))
    assert [pair.second for pair in found.pairs] == [ASTHMA, ULCER]
    assert found.ambiguous == (line,)
    named = concept_relations(
        document(Relation("CID", ("c", "both"), attributes={"concepts": [ASPIRIN, ULCER]}))
    )
    assert named.pairs == {TypedPair("CID", ASPIRIN, ULCER): Relation("CID", ("D001241", "D014456"))}
    assert not named.ambiguous


def test_relations_that_make_no_pair_are_listed():
    no_id = (Relation("CID", ("c", "fog"), id="R1"), Relation("CID", (ASPIRIN, "-1")))
    others = (Relation("Event", ("c", "g", "a0")), Relation("Denies", ("g", "R1")))
    found = concept_relations(document(*no_id, *others))
    assert (found.pairs, found.without_id, found.not_binary) == ({}, no_id, others)


def test_gene_number_is_not_taken_for_a_numbered_span():
    spans = (
        Span(0, 1, "Gene", id="7", concepts=("19",)),
        Span(2, 3, "Chemical", id="19", concepts=(ASPIRIN,)),
    )
    found = typed_pairs(Document("a b", spans=spans, relations=(Relation("Bind", ("19", ASPIRIN)),)))
    assert found == {TypedPair("Bind", ASPIRIN, "NCBIGene:19")}


@pytest.mark.parametrize("types", [None, (), ("CID",)])
def test_annotated_types_survive_json(types):
    assert from_json(to_json(Document("a", relation_types=types))).relation_types == types


def test_source_annotates_the_types_that_it_shows():
    source = [document(Relation("CID", ("c", "a1"))), document(), Document("a", relation_types=())]
    assert [d.relation_types for d in with_relation_types(source)] == [("CID",), ("CID",), ()]
    assert with_relation_types([document()])[0].relation_types is None


def test_pair_is_shown_in_one_sentence_by_mentions_with_one_id():
    cid, absent = TypedPair("CID", ASPIRIN, ASTHMA), TypedPair("CID", ASPIRIN, "MESH:D000001")
    backward = TypedPair("Needs", ASTHMA, ASPIRIN)
    assert best_mentions(document(), [cid, absent, backward]) == {
        cid: (SPANS[1], SPANS[2]),
        backward: (SPANS[2], SPANS[1]),
    }
