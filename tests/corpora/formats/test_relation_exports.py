import json
from dataclasses import replace

import pytest
from bioc import biocxml

from corpora import Document, Span, read, write
from corpora.document import Relation
from corpora.relations import TypedPair, typed_pairs

TEXT = "Warfarin caused rash. Renal and liver failure followed warfarin, not fog."
SPANS = (
    Span(0, 8, "Chemical", id="a", concepts=("MESH:D014859",)),
    Span(16, 20, "Disease", id="b", concepts=("MESH:D005076",)),
    Span(22, 45, "Disease", id="c", concepts=("MESH:D051437", "MESH:D017093")),
    Span(55, 63, "Chemical", id="d", concepts=("MESH:D014859",)),
    Span(69, 72, "Disease", id="e"),
)
WARFARIN, RASH, KIDNEY, LIVER = "MESH:D014859", "MESH:D005076", "MESH:D051437", "MESH:D017093"
RELATING = ["jsonl", "pubtator", "bioc-xml", "bioc-json", "brat", "label-studio"]


@pytest.fixture
def export(tmp_path):
    def export(format, *relations, spans=SPANS, **options):
        document = Document(TEXT, id="1", spans=spans, relations=relations)
        return tmp_path / format, write([document], tmp_path / format, format=format, **options).losses

    return export


def pubtator_rows(path):
    rows = [line.split("\t")[1:] for line in path.read_text().splitlines() if "\t" in line]
    return [row for row in rows if not row[0].isdigit()]


def bioc_relations(path):
    with path.open(encoding="utf-8") as file:
        return biocxml.load(file).documents[0].relations


def test_lines_become_one_relation_for_each_pair_and_type_with_the_chemical_first(export):
    lines = (
        Relation("cid", ("b", "a"), drawn=True),
        Relation("CID", ("d", "b"), drawn=True),
        Relation("Association", ("a", "b"), drawn=True),
    )
    assert pubtator_rows(export("pubtator", *lines)[0]) == [
        ["CID", WARFARIN, RASH],
        ["Association", WARFARIN, RASH],
    ]
    assert [
        (r.infons, [n.refid for n in r.nodes]) for r in bioc_relations(export("bioc-xml", *lines)[0])
    ] == [
        ({"relation": "CID", "Chemical": WARFARIN, "Disease": RASH}, ["a", "b"]),
        ({"type": "Association", "entity1": WARFARIN, "entity2": RASH}, ["a", "b"]),
    ]


@pytest.mark.parametrize("format", ["pubtator", "bioc-xml"])
def test_a_line_on_a_mention_with_no_id_or_several_is_reported(export, format):
    _, losses = export(
        format, Relation("CID", ("a", "e"), drawn=True), Relation("CID", ("d", "c"), drawn=True)
    )
    assert [count for kind, count in losses.items() if "has no concept id" in kind] == [1]
    assert [count for kind, count in losses.items() if "several ids" in kind] == [1]


@pytest.mark.parametrize("format", RELATING)
@pytest.mark.parametrize("ends", [("a", "b"), (WARFARIN, RASH)])
def test_two_types_on_one_pair_survive(export, format, ends):
    path, _ = export(format, *(Relation(t, ends, drawn="a" in ends) for t in ("CID", "Positive_Correlation")))
    (back,) = read(path)
    assert typed_pairs(back) == {TypedPair.of(t, WARFARIN, RASH) for t in ("CID", "Positive_Correlation")}
    assert len(back.relations) == 2


@pytest.mark.parametrize("format", RELATING)
def test_a_prediction_for_one_id_of_a_mention_stays_that_one_pair(export, format):
    unnamed = tuple(replace(span, id=None) for span in SPANS)
    predicted = Relation("CID", (WARFARIN, LIVER), attributes={"score": 0.9})
    path, _ = export(format, predicted, spans=unnamed, predicted=True)
    assert typed_pairs(*read(path)) == {TypedPair("CID", WARFARIN, LIVER)}


def test_brat_draws_a_prediction_between_the_mentions_that_share_a_sentence(export):
    absent = Relation("CID", (WARFARIN, "MESH:D000001"))
    path, losses = export("brat", Relation("CID", (WARFARIN, KIDNEY)), absent)
    assert "R1\tCID Arg1:T4 Arg2:T3\n" in (path / "1.ann").read_text()
    assert losses["relations dropped that are not between spans"] == 1


@pytest.mark.parametrize("between", ["bioc-xml", "bioc-json", "brat"])
@pytest.mark.parametrize("attributes", [{"columns": ["Novel"]}, {"novel": "Novel"}])
def test_novelty_is_kept_from_format_to_format(export, tmp_path, between, attributes):
    path, _ = export(between, Relation("Bind", (WARFARIN, RASH), attributes=attributes))
    if between == "bioc-xml":
        assert bioc_relations(path)[0].infons["novel"] == "Novel"
    write(read(path), tmp_path / "last", format="pubtator")
    ((kind, *ends, novelty),) = pubtator_rows(tmp_path / "last")
    assert (kind, set(ends), novelty) == ("Bind", {WARFARIN, RASH}, "Novel")


def test_a_relation_whose_end_is_a_list_of_ids_is_written_as_it_came(export):
    path, losses = export("pubtator", Relation("Bind", (WARFARIN, f"{KIDNEY}|{LIVER}")))
    assert pubtator_rows(path) == [["Bind", WARFARIN, f"{KIDNEY}|{LIVER}"]]
    assert not any("relations" in kind for kind in losses)


def test_pubtator_3_names_a_relations_concepts_by_role(load):
    infons = {"type": "Bind", "score": "0.98", "role1": "Gene|7157", "role2": "Variant|p|SUB|R|211|H"}
    as_xml = "".join(f'<infon key="{key}">{value}</infon>' for key, value in infons.items())
    infons |= {"role1": {"identifier": "7157"}, "role2": {"identifier": "p|SUB|R|211|H"}}
    relation = {"id": "R1", "infons": infons, "nodes": [{"refid": "0", "role": "0,1"}]}
    for content in (
        json.dumps({"PubTator3": [{"passages": [{"offset": 0, "text": "p53"}], "relations": [relation]}]}),
        "<collection><document><passage><offset>0</offset><text>p53</text></passage>"
        f'<relation id="R1">{as_xml}<node refid="0" role="0,1"/></relation></document></collection>',
    ):
        (document,) = load(content)
        assert document.relations == (
            Relation("Bind", ("7157", "p|SUB|R|211|H"), id="R1", attributes={"score": 0.98}),
        )


def test_label_studio_gets_one_line_with_both_types_and_follows_what_a_curator_does_to_it(export):
    written = [Relation(kind, (WARFARIN, RASH)) for kind in ("CID", "Association")]
    path, _ = export("label-studio", *written, predicted=True)
    (task,) = json.loads(path.read_text())
    result = task.pop("predictions")[0]["result"]
    (line,) = [item for item in result if item["type"] == "relation"]
    assert (line["from_id"], line["to_id"], line["labels"]) == ("a", "b", ["CID", "Association"])

    def after(*lines):
        regions = [item for item in result if item is not line]
        path.write_text(json.dumps([task | {"annotations": [{"result": [*regions, *lines]}]}]))
        return list(next(read(path)).relations)

    assert after(line) == written
    assert after(line | {"labels": ["CID", "Bind"]}) == [written[0], Relation("Bind", ("a", "b"), drawn=True)]
    assert after() == []
    # A config that lacks the types sends the line back without them.
    assert after(line | {"labels": []}) == written
