from dataclasses import replace

import pytest

from backend.domain.project_settings import ProjectSettings
from backend.domain.schema import Label
from backend.library.dictionaries import import_dictionary, remove_dictionary
from backend.library.fetching import fetch
from backend.loop.vocabularies import check_vocabularies, missing_vocabularies, project_vocabularies
from backend.loop.vocabularies.search import search_concepts
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept, Dictionary
from tests.corpora.vocabularies.samples import MESH_TABLE, ONTOLOGY


@pytest.fixture
def fetched(store, tmp_path):
    (tmp_path / "hp.obo").write_text(ONTOLOGY)
    (tmp_path / "mesh.tsv").write_text(MESH_TABLE)
    return lambda name: fetch(store, name, folder=tmp_path)


@pytest.fixture
def having(project):
    """The project with other labels and settings."""
    project.setup()
    return lambda *labels, **settings: replace(
        project.stored, labels=tuple(map(Label, labels)), settings=ProjectSettings.checked(settings)
    )


def listed(store, project, label):
    return list(dict.fromkeys(v.name for v in project_vocabularies(store, project).of(label).vocabularies))


def test_a_new_project_takes_up_hpo_for_phenotypes_once_it_is_fetched(store, having, fetched):
    project = having("Phenotype")
    before = project_vocabularies(store, project)
    assert "curaloop fetch hpo" in missing_vocabularies(store, project)[0]
    assert before.of("Phenotype").status("anything") == "unchecked"
    fetched("hpo")
    after = project_vocabularies(store, project)
    (hpo,) = after.of("Phenotype").vocabularies
    assert (hpo.branch, hpo.suggests, missing_vocabularies(store, project)) == ("HP:0000118", True, [])
    assert after.key != before.key


@pytest.mark.parametrize(
    ("typed", "status", "current", "name"),
    [
        ("HP_0001250", "known", "HP:0001250", "Fit"),
        ("hp:0000903", "known", "HP:0001250", "Fit"),
        ("HP:0000005", "known", "HP:0000005", "Inherited fit"),
        ("HP:0009999", "unknown", "HP:0009999", ""),
        ("HP:125", "malformed", "HP:125", ""),
        (" ask Sam ", "malformed", "ask Sam", ""),
    ],
)
def test_what_is_typed_is_a_known_id_an_unknown_one_or_none(
    store, having, fetched, typed, status, current, name
):
    fetched("hpo")
    concepts = project_vocabularies(store, having("Phenotype")).of("Phenotype")
    assert (concepts.status(typed), concepts.current(typed), concepts.name(typed)) == (status, current, name)


def test_a_name_is_resolved_only_if_it_fits_one_concept_of_the_branch(store, having, fetched):
    fetched("hpo")
    whole, nervous = (
        project_vocabularies(store, having("Sign", vocabulary=f"Sign={name}")).of("Sign")
        for name in ("HPO", "hpo/HP_0000707")
    )
    assert whole.resolve("funny turns").id == "HP:0001250"
    assert (whole.resolve("spell"), whole.resolve("inherited fit")) == (None, None)
    assert nervous.resolve("spell").id == "HP:0001250"
    assert [found.name for found in whole.search("flushng")] == ["Flushing"]
    assert nervous.search("flushng") == []


def test_own_dictionaries_come_before_public_ones_and_a_set_list_before_both(store, having, fetched):
    fetched("mesh")
    for name in ("ours", "theirs"):
        import_dictionary(store, Dictionary(name, "disease", (Concept("Itch", "X:1"),)))
    settings = {"dictionary": "public,ours", "map": "Illness=Disease"}
    assert listed(store, having("Illness", **settings), "Illness")[:2] == ["ours", "mesh-diseases"]
    project = having("Illness", **settings, vocabulary=["Illness=theirs", "Illness=mesh"])
    assert listed(store, project, "Illness") == ["theirs", "mesh-diseases", "shipped", "ours"]
    assert listed(store, having("Illness", **settings, vocabulary="Illness=none"), "Illness") == []


def test_bioreds_label_names_find_the_shipped_vocabulary(store, having):
    concepts = project_vocabularies(store, having("ChemicalEntity")).of("ChemicalEntity")
    assert concepts.resolve("remdesivir").id == "MESH:C000606551"
    assert concepts.current("C076029") == "MESH:D000077152"
    assert concepts.status("D00650") == "malformed"


def test_a_labels_standard_ids_are_well_formed_unless_its_list_is_set(store, having):
    import_dictionary(store, Dictionary("ours", "Variant", (Concept("sickle allele", "VAR:1"),)))
    usual, only_ours = (
        project_vocabularies(store, having("Variant", **settings)).of("Variant")
        for settings in ({"dictionary": "ours"}, {"vocabulary": "Variant=ours"})
    )
    assert (usual.status("RS334"), usual.status("sickle"), only_ours.status("RS334")) == (
        "unknown",
        "malformed",
        "malformed",
    )


def test_no_id_is_refused_while_a_listed_vocabulary_is_missing(store, having, fetched):
    fetched("hpo")
    fetched("mesh")
    project = having("Disease", vocabulary="Disease=mesh,hpo")
    remove_dictionary(store, "hpo")
    assert project_vocabularies(store, project).of("Disease").accepts("HP:0001250")
    assert "curaloop fetch hpo" in missing_vocabularies(store, project)[0]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("Sign=hop", "no dictionary called 'hop'"),
        ("Sign=hpo/HP:0009999", "no concept HP:0009999"),
        ("Sign=shipped", "ships no vocabulary for Sign"),
        ("Sign=mesh", "one of the parts of mesh"),
    ],
)
def test_a_list_that_names_what_is_not_there_is_refused(store, fetched, setting, message):
    fetched("hpo")
    fetched("mesh")
    with pytest.raises(UserError, match=message):
        check_vocabularies(store, ProjectSettings.checked({"vocabulary": setting}))


def test_search_in_a_project_gives_its_names_for_the_labels(store, having, fetched):
    fetched("hpo")
    project = having("Sign", "Device", map="Sign=Phenotype")
    (found,) = search_concepts(store, "HP_0000901", label="sign", project=project)
    assert (found.id, found.name, found.label) == ("HP:0001250", "Fit", "Sign")
    with pytest.raises(UserError, match=r"no vocabulary for Device\. These labels have one: Sign"):
        search_concepts(store, "pump", label="Device", project=project)
