import gzip

import pytest

from corpora import catalogue
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept
from corpora.vocabularies.reading import read_dictionary
from tests.corpora.samples import OUTSIDE
from tests.corpora.vocabularies.samples import GENES, MESH_TABLE, ONTOLOGY, write_mesh_xml


def by_name(dictionaries):
    return {dictionary.name: dictionary.concepts for dictionary in dictionaries}


def test_mesh_is_shared_out_by_tree_and_supplements_follow_their_descriptors(tmp_path):
    (tmp_path / "mesh.tsv.gz").write_bytes(gzip.compress(MESH_TABLE.encode()))
    parts = by_name(catalogue.load_dictionaries("mesh", folder=tmp_path))
    assert [(c.name, c.parents) for c in parts["mesh-diseases"]] == [
        ("Fevers", ()),
        ("Sneezing Fever", ("MESH:D000001",)),
        ("Glumness", ()),
        ("Zorbase deficiency", ("MESH:D000004", "MESH:D000001")),
    ]
    assert [(c.id, c.tree_numbers) for c in parts["mesh-chemicals"]] == [
        ("MESH:D000004", ("D08",)),
        ("MESH:C000002", ("D08",)),
    ]
    assert parts["mesh-species"] == (Concept("Zorbs", "NCBITaxon:77", ("Zorb",), ("MESH:D000005",)),)


def test_mesh_xml_gives_what_the_table_does_and_states_its_release(tmp_path):
    (tmp_path / "mesh.tsv").write_text(MESH_TABLE)
    from_table = catalogue.load_dictionaries("mesh", folder=tmp_path)
    write_mesh_xml(tmp_path, 2025)
    from_xml = catalogue.load_dictionaries("mesh", folder=tmp_path)
    assert by_name(from_xml) == by_name(from_table)
    assert {dictionary.release for dictionary in from_xml} == {"2025"}
    (tmp_path / "supp2025.gz").unlink()
    with pytest.raises(UserError, match=r"no supp2025\.gz"):
        catalogue.load_dictionaries("mesh", folder=tmp_path)


def test_imported_mesh_gives_the_part_for_its_label(tmp_path):
    write_mesh_xml(tmp_path, 2025)
    assert len(read_dictionary(tmp_path, name="m", label="ChemicalEntity").concepts) == 2
    with pytest.raises(UserError, match="Disease, Chemical, Species"):
        read_dictionary(tmp_path, name="m", label="Gene")


def test_ontology_keeps_its_hierarchy_and_leads_retired_ids_to_current_ones(tmp_path):
    (tmp_path / "hp.obo").write_text(ONTOLOGY)
    hpo = catalogue.load_dictionary("hpo", folder=tmp_path)
    fit = next(concept for concept in hpo.concepts if concept.name == "Fit")
    assert (hpo.release, fit.retired_ids) == ("2020-01-01", ("HP:0000901", "HP:0000902", "HP:0000903"))
    assert fit.parents == ("HP:0000707",)


@pytest.mark.parametrize(
    ("organism", "name", "ids"),
    [
        ("Rat", "ncbi-gene-rattus-norvegicus", ["NCBIGene:1"]),
        ("Rattus norvegicus", "ncbi-gene-rattus-norvegicus", ["NCBIGene:1"]),
        ("NCBITaxon:10116", "ncbi-gene-rattus-norvegicus", ["NCBIGene:1"]),
        ("77", "ncbi-gene-77", ["NCBIGene:4"]),
    ],
)
def test_genes_of_an_organism_are_found_by_its_name_or_number(tmp_path, organism, name, ids):
    (tmp_path / "Rattus_norvegicus.gene_info").write_text(GENES)
    (found,) = catalogue.load_dictionaries("ncbi-gene", folder=tmp_path, organisms=[organism])
    assert (found.name, [gene.id for gene in found.concepts]) == (name, ids)


def test_a_gene_has_its_symbol_names_and_species(tmp_path):
    (tmp_path / "genes").write_text("\ufeff" + GENES.replace("\n", "\r\n"))
    assert read_dictionary(tmp_path / "genes", name="g", label="Gene").concepts[0] == Concept(
        "Zrb1",
        "NCBIGene:1",
        ("zorbase 1", "ZB", "Zb1"),
        full_name="zorbase 1",
        species="NCBITaxon:10116",
        kind="protein-coding",
    )


@pytest.mark.parametrize(("organism", "message"), [("unicorn", "by its number"), ("5", "no genes")])
def test_an_unknown_organism_is_refused(tmp_path, organism, message):
    (tmp_path / "Rattus_norvegicus.gene_info").write_text(GENES)
    with pytest.raises(UserError, match=message):
        catalogue.load_dictionaries("ncbi-gene", folder=tmp_path, organisms=[organism])


def test_a_web_page_in_place_of_a_vocabulary_is_refused(tmp_path):
    (tmp_path / "hp.obo").write_text("<html>Are you a robot?</html>")
    with pytest.raises(UserError, match="a web page, not a dictionary"):
        catalogue.load_dictionaries("hpo", folder=tmp_path)


def test_related_synonyms_are_names_in_chebi_but_formulas_are_not():
    (acid,) = read_dictionary(OUTSIDE / "related-synonyms.obo", name="c", label="Chemical").concepts
    assert acid.synonyms == ("2-zorbylbenzoic acid", "zorbamol", "Zorbex", "ZB-17")


def test_terms_that_an_ontology_imports_are_counted_and_left_out(warnings):
    mondo = read_dictionary(
        OUTSIDE / "mondo-with-imports.obo", name="m", label="Disease", warn=warnings.append
    )
    assert [concept.name for concept in mondo.concepts] == ["quillwort fever", "disease"]
    assert "2 term(s) that it imports" in warnings[0]


def test_genes_filed_under_a_strain_belong_to_the_organism():
    (yeast,) = catalogue.load_dictionaries("ncbi-gene", folder=OUTSIDE, organisms=["4932"])
    assert [(gene.name, gene.species) for gene in yeast.concepts] == [
        (name, "NCBITaxon:4932") for name in ("ORFX1", "ZUP1", "QRB7")
    ]


@pytest.mark.parametrize("own_number_of_horses", ["9796", "9798"])
def test_heading_of_a_usual_organism_names_the_species(tmp_path, own_number_of_horses):
    content = (OUTSIDE / "desc2026.xml").read_text().replace("txid9796", f"txid{own_number_of_horses}")
    (tmp_path / "desc2026.xml").write_text(content)
    concepts = read_dictionary(tmp_path, name="m", label="Species").concepts
    for name, taxon in (("Mice", 10090), ("Mouse", 10090), ("Rat", 10116), ("Horse", 9796)):
        assert [c.id for c in concepts if name in (c.name, *c.synonyms)] == [f"NCBITaxon:{taxon}"]


@pytest.mark.slow
def test_the_real_vocabularies_are_read_whole(real_data):
    assert len(catalogue.load_dictionary("hpo", folder=real_data).concepts) == 19_034
    parts = by_name(catalogue.load_dictionaries("mesh", folder=real_data))
    names = {part: {concept.name: concept.id for concept in concepts} for part, concepts in parts.items()}
    assert names["mesh-diseases"]["Renal Insufficiency, Chronic"] == "MESH:D051436"
    assert {"remdesivir", "pembrolizumab"} <= names["mesh-chemicals"].keys()
    assert names["mesh-species"]["Humans"] == "NCBITaxon:9606"
