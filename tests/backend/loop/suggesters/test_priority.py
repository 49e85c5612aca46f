"""Which label takes the words that fit two, and which vocabularies plain tagging uses."""

import pytest

from backend.library.dictionaries import import_dictionary
from backend.library.fetching import fetch
from backend.loop import projects
from backend.loop.suggesters.tagging import Asked, tagging_work
from corpora import Document
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept, Dictionary
from tests.backend.requests import CONCEPTS, FakeProject, config_with

TEXT = "A boy with cystic fibrosis had seizures and severe scoliosis."
PHENOTYPES = tuple(
    Concept(name, f"HP:000000{n}") for n, name in enumerate(("Seizure", "Scoliosis", "Fibrosis"))
)


@pytest.fixture
def reports(client, store):
    import_dictionary(store, Dictionary("signs", "Phenotype", PHENOTYPES), public=True)
    project = FakeProject(client, store, config=config_with("Disease", "Phenotype", extra=CONCEPTS))
    project.setup()
    return project


def test_phenotypes_come_before_diseases_until_the_lead_says_otherwise(reports, store, suggester):
    def suggested():
        [document] = suggester.pipeline(reports.stored).suggest([Document(TEXT)])
        return [f"{TEXT[span.start : span.end]} {span.label}" for span in document.spans]

    key = suggester.pipeline(reports.stored).cache_key
    assert suggested() == [
        "cystic fibrosis Disease",
        "fibrosis Phenotype",
        "seizures Phenotype",
        "scoliosis Phenotype",
    ]
    projects.configure(store, reports.stored, {"priority": "disease,Phenotype"})
    assert suggested() == ["cystic fibrosis Disease", "seizures Disease", "scoliosis Disease"]
    assert suggester.pipeline(reports.stored).cache_key != key


def test_priority_of_an_unknown_label_is_refused(reports, store):
    with pytest.raises(UserError, match="no label 'Gene' to give priority to"):
        projects.configure(store, reports.stored, {"priority": "Gene"})


def test_priority_also_settles_the_networks_own_doubts(starter):
    rivals = [(0.9, 0, 1, "Gene"), (0.6, 0, 1, "Chemical")]
    assert list(starter.network()._resolve(rivals)) == rivals[:1]
    assert list(starter.network(priority=["Chemical"])._resolve(rivals)) == rivals[1:]


def test_plain_tagging_uses_what_was_fetched_but_no_projects_own_list(store, suggester, tmp_path):
    def ids():
        [document] = tagging_work(store, None, None, Asked(["CellLine"]))([Document("HEK-9191 cells grew.")])
        return [span.concepts for span in document.spans]

    import_dictionary(store, Dictionary("own", "CellLine", (Concept("HEK-9191", "CVCL_ZZ01"),)))
    assert ids() == [()]
    (tmp_path / "cellosaurus.tsv").write_text("HEK9191\tCVCL_ZZ02\tHomo sapiens\n")
    assert fetch(store, "cellosaurus", folder=tmp_path).concepts == 1
    assert ids() == [("CVCL_ZZ02",)]
