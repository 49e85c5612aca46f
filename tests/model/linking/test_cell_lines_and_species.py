import pytest

from corpora import catalogue
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept
from model.card import STARTER
from model.linking import Linker
from model.vocabularies import Vocabulary
from tests.model.linking.marked import document

TABLE = (
    "ZZ-1 [Human kidney]\tCVCL_0901\tHomo sapiens\nZZ-1 [Mouse]\tCVCL_X902\tMus musculus\n"
    "3Z1\tCVCL_X903\tHomo sapiens\nZZ-12\tCVCL_X904\tHomo sapiens\n"
)
ONTOLOGY = 'format-version: 1.2\n\n[Term]\nid: CVCL_0901\nname: ZZ-1 [Human]\nsynonym: "Zed" RELATED []\n'
SPECIES = Vocabulary.build(
    Concept(name, f"NCBITaxon:{number}")
    for number, name in enumerate(
        ("Alphus rubra", "Arcus rubra", "Betus rubra", "Betus viridis", "Betus viridans"), 1
    )
)


def ids(marked, label, vocabulary=None, linker=None):
    given, listed = document(marked, label), {label: [vocabulary]} if vocabulary else {}
    linked = (linker or Linker()).link(given.text, given.spans, vocabularies=listed)
    return [" ".join(span.concepts) for span in linked]


def test_cell_line_needs_its_letters_and_digits_in_their_order(tmp_path):
    (tmp_path / "Cellosaurus.tsv").write_text(TABLE)
    lines = Vocabulary.build(catalogue.load_dictionary("cellosaurus", folder=tmp_path).concepts)
    found = ids("[zz1], [ZZ 12 cells], [3Z1], [1Z3] and [ZZ-2]", "CellLine", lines)
    assert found == ["CVCL_0901", "CVCL_X904", "CVCL_X903", "", ""]


def test_cellosaurus_is_read_from_its_ontology_before_a_table(tmp_path):
    (tmp_path / "Cellosaurus.tsv").write_text("no table\n")
    with pytest.raises(UserError, match="lacks a name, a tab or an id"):
        catalogue.load_dictionary("cellosaurus", folder=tmp_path)
    (tmp_path / "cellosaurus.obo").write_text(ONTOLOGY)
    [line] = catalogue.load_dictionary("cellosaurus", folder=tmp_path).concepts
    assert (line.id, line.synonyms) == ("CVCL_0901", ("ZZ-1", "Zed"))


@pytest.mark.parametrize(
    ("marked", "number"),
    [
        ("[Betus viridis] and [B. rubra] grew.", 3),
        ("Arcus rubra grew. [A. rubra] died.", 2),
        ("Alphus species, such as [A. rubra], grew.", 1),
        ("[Betus viridans] and [B.viridis] grew.", 4),
    ],
)
def test_abbreviated_genus_follows_its_long_form_or_its_epithet(marked, number):
    assert ids(marked, "Species", SPECIES)[-1] == f"NCBITaxon:{number}"


def test_species_that_is_not_listed_does_not_take_its_neighbours_id():
    assert ids("[Betus viridis] and [Betus viridula] ([B. viridula]) grew.", "Species", SPECIES)[-1] == ""


def test_starter_ships_cell_lines_and_brands():
    starter = Linker.load(STARTER)
    assert ids("[OVCAR3] and [SK-MEL-28]", "CellLine", linker=starter) == ["CVCL_0465", "CVCL_0526"]
    assert ids("[Paxil]", "Chemical", linker=starter) == ["MESH:D017374"]
