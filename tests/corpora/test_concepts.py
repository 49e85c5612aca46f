import pytest

from corpora import Document, Span, score
from corpora.concepts import format_column, is_well_formed, looks_like_id, normalise, parse_column, split_ids


@pytest.mark.parametrize(
    ("label", "spelled", "others"),
    [
        ("", "MESH:D001249", ["D001249", " d001249", "MeSH: D001249", "MSH:d001249"]),
        ("Disease", "OMIM:154700", ["154700", "MIM:154700", "OMIM_154700"]),
        ("Gene", "NCBIGene:7157", ["7157", "ncbigene:7157", "GeneID:7157", "7157(Tax:9606)"]),
        ("GeneOrGeneProduct", "NCBIGene:7157", ["7157"]),
        ("species", "NCBITaxon:9606", ["9606", "NCBI:txid9606", "NCBITaxon_9606"]),
        ("", "HP:0001250", ["HP_0001250", "hp:0001250", "http://purl.obolibrary.org/obo/HP_0001250"]),
        ("", "MONDO:0005015", ["MONDO_0005015", "mondo:0005015"]),
        ("", "CVCL_0030", ["CVCL:0030", "RRID:CVCL_0030", "cvcl_0030"]),
        ("", "rs334", ["RS334", "dbSNP:rs334", "tmVar:p|SUB|E|7|V;VariantGroup:0;RS#:334"]),
        ("", "p|SUB|R|211|H", ["tmVar:p|SUB|R|211|H;HGVS:p.R211H", "p|SUB|R|211|H;Gene:5080"]),
    ],
)
def test_spellings_of_one_id_are_equal(label, spelled, others):
    assert {normalise(concept, label) for concept in (spelled, *others)} == {spelled}


@pytest.mark.parametrize("concept", ["7157", "MY_0001250", "local:abc", "see note"])
def test_an_id_of_no_known_kind_keeps_its_spelling(concept):
    assert normalise(concept, "Device") == concept


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("90|657", ["90", "657"]),
        ("D003920, OMIM:125853; -1", ["D003920", "OMIM:125853"]),
        ("D003920 D001249", ["D003920", "D001249"]),
        ("MESH: D003920+breast cancer", ["MESH: D003920", "breast cancer"]),
        ("p|SUB|R|211|H", ["p|SUB|R|211|H"]),
        ("c|DEL|350_351,351_352|TCC", ["c|DEL|350_351,351_352|TCC"]),
        ("c|SUB|G|IVS16+1|A, rs334", ["c|SUB|G|IVS16+1|A", "rs334"]),
        ("rs334|p|FS|I|262|||c|DEL||32|rs1", ["rs334", "p|FS|I|262||", "c|DEL||32", "rs1"]),
        ("-", []),
    ],
)
def test_a_list_is_cut_between_ids_and_never_inside_a_variant(text, ids):
    assert list(split_ids(text)) == ids


@pytest.mark.parametrize(
    "column", ["D1+D2", "D1|-1", ",90,657", "p|SUB|S|216|P;Gene:5080;VariantGroup:1", "rs334|c|DEL||32"]
)
def test_an_id_column_is_written_as_it_was_read(column):
    ids, attributes = parse_column(column)
    assert format_column(Span(0, 1, "X", concepts=ids, attributes=attributes)) == column


def test_several_variants_of_one_span_are_read_back_apart():
    span = Span(0, 1, "Variant", concepts=("p|SUB|R|211|H", "c|DEL|1932|C", "rs334"))
    assert parse_column(format_column(span)) == (span.concepts, {})


def test_an_id_is_well_formed_only_under_a_label_that_takes_its_kind():
    assert is_well_formed("d000077152", "Chemical")
    assert is_well_formed("90", "Gene")
    assert is_well_formed("MONDO_0005015", "Disease", shapes={"MONDO:#"})
    for slip in ("D00650", "MESH:D00650", "check this", "HP:0001250", "7157"):
        assert not is_well_formed(slip, "Disease")


def test_a_mistyped_id_is_told_from_a_name():
    assert all(map(looks_like_id, ["D00650", "MESH:D1", "rs334", "p|SUB|R|211|H", "CVCL_TT54"]))
    assert not any(map(looks_like_id, ["asthma", "IL6", "TP53", "2"]))
    assert looks_like_id("90", "Gene")


def test_a_bare_gene_id_scores_as_equal_to_a_prefixed_one():
    gold, predicted = (
        [Document("TP53", id="1", spans=(Span(0, 4, "Gene", concepts=(id,)),))]
        for id in ("7157", "NCBIGene:7157")
    )
    assert score(gold, predicted).concepts.correct == 1
