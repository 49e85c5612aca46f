import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept
from model.vocabularies import LabelVocabularies, Vocabulary, shipped_vocabularies

CONCEPTS = (
    Concept("a plain term"),
    Concept("Airway Disease", "XO:0001"),
    Concept(
        "Asthma", "XO:0002", ("Bronchial Asthma", "Wheeze"), parents=("XO:0001",), retired_ids=("XO:0900",)
    ),
    Concept("Status Asthmaticus", "XO:0003", ("Wheeze",), parents=("XO:0002", "XO:0001")),
    Concept("Ménière Disease", "XO:0004", species="NCBITaxon:9606", kind="made up"),
    Concept("Clubfoot", "XO:0005"),
    Concept("IL-1 receptor 2", "XO:0006"),
    Concept("Foot Disease", "XO:0007", ("clubfoot",)),
)
VOCABULARY = Vocabulary.build(CONCEPTS)
LOOKUP = LabelVocabularies([VOCABULARY])


def test_saved_index_is_named_by_its_content_and_gives_its_concepts_back(tmp_path):
    path = VOCABULARY.save(tmp_path)
    assert Vocabulary.build(reversed(CONCEPTS)).save(tmp_path) == path
    assert [file.name for file in tmp_path.iterdir()] == [f"{VOCABULARY.hash}.vocabulary"]
    assert tuple(Vocabulary.open(path).concepts()) == CONCEPTS
    assert Vocabulary.build(CONCEPTS[1:]).hash != VOCABULARY.hash


@pytest.mark.parametrize("content", [b"", b"junk", None])
def test_damaged_or_missing_index_is_reported_and_saving_mends_it(tmp_path, content):
    path = VOCABULARY.save(tmp_path)
    path.unlink()
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UserError, match="missing or damaged"):
        Vocabulary.open(path)
    assert Vocabulary.open(VOCABULARY.save(tmp_path)) == VOCABULARY


def test_id_on_several_lines_is_one_concept():
    vocabulary = Vocabulary.build([Concept("gout", "G:1"), Concept("podagra", "G:1")])
    assert vocabulary.names("G:1") == ["gout", "podagra"]


def test_branch_holds_its_root_and_all_below_even_in_a_cycle():
    assert VOCABULARY.descendants("XO:0002") == {"XO:0002", "XO:0003"}
    assert VOCABULARY.descendants("XO:9999") == frozenset()
    cycle = Vocabulary.build([Concept("a", "X:1", parents=("X:2",)), Concept("b", "X:2", parents=("X:1",))])
    assert cycle.descendants("X:1") == {"X:1", "X:2"}


def test_retired_id_leads_to_its_successor():
    assert (LOOKUP.current("XO:0900"), LOOKUP.name("XO:0900")) == ("XO:0002", "Asthma")
    assert (LOOKUP.current("XO:0901"), LOOKUP.name("XO:0901")) == ("XO:0901", "")


@pytest.mark.parametrize(
    ("typed", "id"), [(" xo:0002", "XO:0002"), ("XO:0777", "XO:0777"), ("asthma", None), ("", None)]
)
def test_only_what_has_the_vocabularys_shape_is_an_id(typed, id):
    assert LOOKUP.identify(typed) == id


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("asthma, BRONCHIAL", ("XO:0002",)),
        ("Meniere's disease", ("XO:0004",)),
        ("clubfoot", ("XO:0005",)),
        ("wheeze", ("XO:0002", "XO:0003")),
        ("IL1 receptor II", ("XO:0006",)),
        ("IL-2 receptor 1", ()),
        ("asthm", ()),
        ("a plain term", ()),
    ],
)
def test_exact_names_give_their_ids(name, ids):
    assert LOOKUP.named(name) == ids


@pytest.mark.parametrize("typed", ["astma", "ashtma", "asth", "bronchial ast", "xo:0002", "XO:0900"])
def test_search_forgives_typos_and_takes_starts_and_ids(typed):
    assert (LOOKUP.search(typed)[0].id, LOOKUP.search(typed)[0].name) == ("XO:0002", "Asthma")


@given(st.text(st.characters(codec=None), max_size=12) | st.sampled_from(["disease", "\0", "a" * 5000]))
def test_any_query_gets_ranked_concepts_or_none(typed):
    found = LOOKUP.search(typed, 3)
    assert len(found) <= 3
    assert all(candidate.id in LOOKUP for candidate in found)
    assert found == sorted(found, key=lambda candidate: -candidate.score)
    assert LabelVocabularies([Vocabulary.build([])]).search(typed) == []


def test_shipped_vocabularies_know_mesh_and_what_the_corpora_add():
    diseases, chemicals = (LabelVocabularies(shipped_vocabularies()[k]) for k in ("Disease", "Chemical"))
    assert diseases.name("MESH:D051436") == "Renal Insufficiency, Chronic"
    assert diseases.search("brest cancer")[0].name == "Breast Neoplasms"
    assert diseases.named("AS") == ()
    assert (diseases.identify("d006501"), diseases.identify("D00650")) == ("MESH:D006501", None)
    assert chemicals.current("MESH:C076029") == chemicals.search("C076029")[0].id == "MESH:D000077152"


def test_vocabularies_need_no_torch():
    code = "import sys, model.linking, model.relations; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
