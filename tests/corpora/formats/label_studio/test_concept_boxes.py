import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.formats.label_studio.concept_boxes import concept_line, is_concept_control, read_concepts

IDS = (
    *("MESH:D001249", "OMIM:125853", "J45.9", "rs334", "HP_0001250", "HP:0001250", "90", "NCBIGene:7157"),
    *("CVCL_0030", "p|SUB|R|211|H", "c|DEL|1314_1328|", "c|SUB|G|IVS2+1|A", "C0004096", "2345-7"),
)
names = (
    st.lists(st.sampled_from([*'()|,;+" \n', "Type 1", "D003920", "rs1", "(T1000)"])).map("".join) | st.text()
)


@pytest.mark.parametrize(
    ("typed", "concepts"),
    [
        ("MESH:D003922 (Diabetes Mellitus, Type 1 (T1000))", ["MESH:D003922"]),
        ("d001249\n mesh:D001249", ["MESH:D001249"]),
        ("D003920|omim:125853, HP:0000822", ["MESH:D003920", "OMIM:125853", "HP:0000822"]),
        ("MESH:D007565 (jaundice)|MESH:D006932 (hyperbilirubinemia)", ["MESH:D007565", "MESH:D006932"]),
        ("D007565(jaundice); D006932 (a|b) D003920 (c", ["MESH:D007565", "MESH:D006932", "MESH:D003920"]),
        ("MESH:D007565 (jaundice) D006932", ["MESH:D007565", "MESH:D006932"]),
        ("J45.9 (Asthma)|J45.8 (Mixed asthma)", ["J45.9", "J45.8"]),
        ("p|SUB|R|211|H", ["p|SUB|R|211|H"]),
        ("p|SUB|R|211|H (R211H)|rs334", ["p|SUB|R|211|H", "rs334"]),
        ("90|657", ["90", "657"]),
        ("Asthma (D001249)", ["MESH:D001249"]),
        ("COVID-19 (D000086382)", ["MESH:D000086382"]),
        ("D007565|hyperbilirubinemia", ["MESH:D007565", "hyperbilirubinemia"]),
        (" \n-", []),
    ],
)
def test_concepts_as_curators_type_them(typed, concepts):
    assert list(read_concepts(typed.split("\n"))) == concepts


@pytest.mark.parametrize(
    "name", ["our own term", "2,4-D", "CYP 450 inhibitor", "Diabetes (type 2)", "p.(Arg211His)", "Na+, K+"]
)
def test_words_without_an_id_are_kept_whole(name):
    assert read_concepts([name]) == (name,)


@given(concept=st.sampled_from(IDS), name=names)
def test_real_id_is_written_plainly_and_reads_back(concept, name):
    line = concept_line(concept, name)
    assert line.startswith(concept)
    assert read_concepts([line]) == (concept,)


@given(concept=names.filter(lambda words: words and words.strip() != "D003920"), name=names)
def test_any_id_reads_back(concept, name):
    assert read_concepts([concept_line(concept, name)]) == (concept,)


def test_box_holds_concepts_by_the_words_of_its_name():
    boxes = [
        "concept",
        "MeSH",
        "meshId",
        "umls_cui",
        "CUIs",
        "normalization",
        "gene_id",
        "cid",
        "entity-link",
    ]
    others = ["abnormality_note", "concept_comment", "circuit", "normal_range", "hyperlink", "valid", "acid"]
    assert list(filter(is_concept_control, boxes + others)) == boxes
