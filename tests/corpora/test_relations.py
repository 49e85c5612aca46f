from dataclasses import replace

import pytest

from corpora import read, write
from corpora.document import Document, Relation, Span
from corpora.formats.jsonl.records import from_json, to_json
from corpora.relation_mentions import best_mentions
from corpora.relations import TypedPair, concept_relations, entity_relations, typed_pairs, with_relation_types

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
    drawn = [
        Relation("cid", ends, drawn="c" in ends) for ends in [("a0", "c"), ("c", "a1"), (ASPIRIN, "d001249")]
    ]
    found = concept_relations(document(*drawn))
    pair = TypedPair("CID", ASPIRIN, ASTHMA)
    assert found.pairs == {pair: Relation("cid", ("D001241", "D001249"))}
    assert found.sources[pair] == drawn


@pytest.mark.parametrize(("kind", "count"), [("Association", 1), ("related", 1), ("Regulates", 2)])
def test_only_a_directed_type_tells_the_two_orders_apart(kind, count):
    assert (
        len(
            typed_pairs(
                document(Relation(kind, ("g", "c"), drawn=True), Relation(kind, ("c", "g"), drawn=True))
            )
        )
        == count
    )


def test_two_types_on_one_pair_stay_two():
    pairs = typed_pairs(
        document(Relation("Bind", ("7157", ASPIRIN)), Relation("Association", ("c", "g"), drawn=True))
    )
    assert pairs == {TypedPair("Bind", ASPIRIN, TP53), TypedPair("Association", ASPIRIN, TP53)}


def test_line_on_several_ids_stands_for_every_pair_unless_it_names_one():
    line = Relation("CID", ("c", "both"), drawn=True)
    found = concept_relations(document(line))
    assert [pair.second for pair in found.pairs] == [ASTHMA, ULCER]
    assert found.ambiguous == [line]
    named = concept_relations(
        document(Relation("CID", ("c", "both"), drawn=True, attributes={"concepts": [ASPIRIN, ULCER]}))
    )
    assert named.pairs == {TypedPair("CID", ASPIRIN, ULCER): Relation("CID", ("D001241", "D014456"))}
    assert not named.ambiguous


def test_relations_that_make_no_pair_are_listed():
    no_id = (Relation("CID", ("c", "fog"), drawn=True, id="R1"), Relation("CID", (ASPIRIN, "-1")))
    others = (Relation("Event", ("c", "g", "a0"), drawn=True), Relation("Denies", ("g", "R1"), drawn=True))
    found = concept_relations(document(*no_id, *others))
    assert (found.pairs, found.without_id, found.not_binary) == ({}, [*no_id], [*others])


def test_mentions_with_no_id_are_one_entity_by_their_term():
    spans = (
        Span(0, 7, "Chemical", id="c", concepts=(ASPIRIN,)),
        Span(9, 18, "Outcome", id="a"),
        Span(23, 33, "Outcome", id="b"),
    )
    lines = tuple(Relation("Causes", ("c", end), drawn=True) for end in "ab")
    related = Document("Aspirin: Brain fog and brain  fog", spans=spans, relations=lines)
    pair = TypedPair("Causes", ASPIRIN, "“brain fog”")
    found = entity_relations(related)
    assert (found.sources, typed_pairs(related)) == ({pair: list(lines)}, frozenset())
    assert entity_relations(replace(related, relations=(found.pairs[pair],))).pairs == found.pairs
    assert best_mentions(related, [pair]) == {pair: spans[:2]}


NUMBERED = (Span(0, 1, "Gene", id="7", concepts=("19",)), Span(2, 3, "Gene", id="19", concepts=("7", "8")))


@pytest.mark.parametrize("drawn", [True, False])
@pytest.mark.parametrize("ends", [("7", "19"), ("19", "25"), ("T1", "T2")])
@pytest.mark.parametrize("format", ["jsonl", "bioc-json", "label-studio"])
def test_span_ids_and_gene_numbers_are_not_confused(tmp_path, format, ends, drawn):
    numbered = Document(
        "a b", id="1", spans=NUMBERED, relations=(Relation("Acts", ends, drawn=drawn, id="R1"),)
    )
    write([numbered], tmp_path / "out", format=format)
    assert list(read(tmp_path / "out")) == [numbered]


@pytest.mark.parametrize(
    ("arguments", "meant"),
    [
        (["c", "g"], Relation("Bind", ("c", "g"), drawn=True)),
        (["D001241", "7157"], Relation("Bind", ("D001241", "7157"))),
        (["D001241", "both"], Relation("Bind", ("D001241", "D001249|D014456"))),
        (["c", "gone"], Relation("Bind", ("c", "gone"), drawn=True)),
    ],
)
def test_json_that_does_not_say_what_its_arguments_are_is_settled_on_reading(arguments, meant):
    record = to_json(document()) | {"relations": [{"type": "Bind", "arguments": arguments}]}
    assert from_json(record).relations == (meant,)
    assert to_json(document(meant))["relations"] == [{"type": "Bind", "arguments": list(meant.arguments)}]


@pytest.mark.parametrize("types", [None, (), ("CID",)])
def test_annotated_types_survive_json(types):
    assert from_json(to_json(Document("a", relation_types=types))).relation_types == types


def test_source_annotates_the_types_that_it_shows():
    source = [
        document(Relation("CID", ("c", "a1"), drawn=True)),
        document(),
        Document("a", relation_types=()),
    ]
    assert [d.relation_types for d in with_relation_types(source)] == [("CID",), ("CID",), ()]
    assert with_relation_types([document()])[0].relation_types is None


def test_pair_is_shown_in_one_sentence_by_mentions_with_one_id():
    cid, absent = TypedPair("CID", ASPIRIN, ASTHMA), TypedPair("CID", ASPIRIN, "MESH:D000001")
    backward = TypedPair("Needs", ASTHMA, ASPIRIN)
    assert best_mentions(document(), [cid, absent, backward]) == {
        cid: (SPANS[1], SPANS[2]),
        backward: (SPANS[2], SPANS[1]),
    }
