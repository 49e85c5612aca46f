"""A gene's id depends on its species, in suggestions, in term memory and among repeats."""

import pytest

from backend.library.dictionaries import import_dictionary
from backend.loop import projects
from backend.loop.memory.rulings import pin
from backend.loop.vocabularies import missing_vocabularies
from backend.studio.setup.templates import config_for
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept, Dictionary
from tests.backend.requests import FakeProject
from tests.backend.studio.open_task import OpenTask

HUMAN, MOUSE, OTHER_HUMAN, OTHER_MOUSE, UNLISTED = (f"NCBIGene:99000000{n}" for n in range(1, 6))
GENES = (
    Concept("ZFG1", HUMAN, ("ZFG9",), species="NCBITaxon:9606"),
    Concept("Zfg1", MOUSE, ("ZFG9",), species="NCBITaxon:10090"),
    Concept("QRX2", OTHER_HUMAN, species="NCBITaxon:9606"),
    Concept("Qrx2", OTHER_MOUSE, ("MRF7",), species="NCBITaxon:10090"),
)
IN_HUMANS, IN_MICE, IN_RATS = (f"ZFG9 expression was lost in {whom}." for whom in ("humans", "mice", "rats"))
IN_NOBODY = "ZFG9 expression was lost."
IN_BOTH = "We compared human ZFG9 with mouse ZFG9. Only human ZFG9 was active."


@pytest.fixture
def project(client, store):
    import_dictionary(store, Dictionary("genes", "Gene", GENES))
    project = FakeProject(client, store, config=config_for(["Gene"]))
    project.setup({"vocabularies": {"Gene": ["genes"]}})
    return project


def suggested(project, text, words="ZFG9"):
    return OpenTask(project, text).ids(words)


def teach(project, text, *ids):
    task = OpenTask(project, text)
    for nth, id in enumerate(ids):
        task.fill("ZFG9", *filter(None, [id]), nth=nth)
    task.submit()


def test_default_species_holds_only_where_the_text_names_none(project, store):
    task = project.add(IN_NOBODY)
    assert f"{HUMAN} (ZFG1, human)  ✓" in str(project.predict(task))
    projects.configure(store, project.stored, {"species": "mouse"})
    assert f"{MOUSE} (Zfg1, mouse)  ✓" in str(project.predict(task))
    assert suggested(project, IN_HUMANS) == [HUMAN]


def test_species_is_given_by_name_or_number(project, store):
    def stored(typed):
        return projects.configure(store, project.stored, {"species": typed}).settings.species

    spellings = (" Mice ", "Mus musculus", "mus_musculus", "10090", 10090, "ncbitaxon:10090")
    assert set(map(stored, spellings)) == {"NCBITaxon:10090"}
    assert stored("none") is None
    with pytest.raises(UserError, match="No species is known as 'mosue'"):
        stored("mosue")


def test_default_species_with_no_vocabulary_gets_advice(project, store):
    def advice(species):
        return missing_vocabularies(store, projects.configure(store, project.stored, {"species": species}))

    assert advice("mouse") == []
    assert "curaloop fetch ncbi-gene --organism 10116" in advice("rat")[0]


def test_search_lists_each_gene_with_its_species(project):
    task = OpenTask(project, IN_MICE)
    task.search("ZFG9", "qrx")
    assert {"(QRX2, human)", "(Qrx2, mouse)"} <= {line[-13:] for line in task.lines("ZFG9", "matches")[0]}


def test_dictionary_puts_no_mouse_id_in_a_paper_on_humans(project):
    assert suggested(project, "MRF7 expression was lost in humans.", "MRF7") == [OTHER_HUMAN]


def test_taught_id_stays_with_its_species(project):
    teach(project, IN_MICE, OTHER_MOUSE)
    assert [suggested(project, text) for text in (IN_MICE, IN_HUMANS, IN_NOBODY)] == [
        [OTHER_MOUSE],
        [HUMAN],
        [HUMAN],
    ]
    teach(project, IN_HUMANS, OTHER_HUMAN)
    assert suggested(project, IN_BOTH) == [OTHER_HUMAN, OTHER_MOUSE, OTHER_HUMAN]


def test_id_that_was_only_kept_or_was_pinned_stays_with_its_species(project, store):
    teach(project, IN_MICE)
    assert suggested(project, IN_HUMANS) == [HUMAN]
    pin(store, project.stored, "ZFG9", label="Gene", concept=OTHER_MOUSE)
    assert [suggested(project, text) for text in (IN_MICE, IN_HUMANS)] == [[OTHER_MOUSE], [HUMAN]]


@pytest.mark.parametrize(("text", "id"), [(IN_RATS, UNLISTED), (IN_MICE, "")], ids=["unlisted", "cleared"])
def test_choice_with_no_known_species_stays_with_that_of_its_text(project, text, id):
    teach(project, text, id)
    assert [suggested(project, text), suggested(project, IN_HUMANS)] == [[id], [HUMAN]]


def test_choice_in_a_text_without_a_species_holds_in_others_without_one(project):
    teach(project, IN_NOBODY, MOUSE)
    assert [suggested(project, text) for text in (IN_NOBODY, IN_HUMANS)] == [[MOUSE], [HUMAN]]


def test_one_annotation_teaches_an_id_for_each_species(project):
    teach(project, IN_BOTH, OTHER_HUMAN, UNLISTED, OTHER_HUMAN)
    assert [suggested(project, text) for text in (IN_HUMANS, IN_MICE)] == [[OTHER_HUMAN], [UNLISTED]]


def test_picked_id_reaches_only_the_repeats_of_its_species(project):
    task = OpenTask(project, IN_BOTH)
    task.search("ZFG9", OTHER_HUMAN)
    assert task.ids("ZFG9") == [OTHER_HUMAN, MOUSE, OTHER_HUMAN]


def test_repeats_of_a_drawn_gene_are_linked_each_in_its_species(project):
    task = OpenTask(project, IN_BOTH, ("compared", "Gene"))
    task.draw("ZFG9", "Gene")
    assert task.ids("ZFG9") == [HUMAN, MOUSE, HUMAN]


def test_submitted_id_is_carried_only_to_the_repeats_of_its_species(project):
    task = OpenTask(project, IN_BOTH, ("ZFG9", "Gene"))
    task.fill("ZFG9", HUMAN)
    assert [span.concepts for span in task.submit()] == [(HUMAN,), (), (HUMAN,)]
