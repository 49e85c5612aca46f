import gzip
import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import Span, catalogue
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept, Dictionary
from model.linking import Linker, learn_links
from model.vocabularies import Vocabulary
from tests.model.linking.marked import document

DISEASES = Dictionary(
    "made up",
    "Disease",
    (
        Concept("Breast Neoplasms", "D:breast", ("Cancer of the Breast",)),
        Concept("Ovarian Neoplasms", "D:ovary", ("Ovarian Cancer",)),
        Concept("Ankylosing Spondylitis", "D:spine"),
        Concept("Aortic Stenosis", "D:aorta", ("AS",)),
        Concept("Hemolytic Anemia", "D:anemia"),
        Concept("Hypertension", "D:high"),
        Concept("Thrombocytopenia", "D:platelets"),
        Concept("Ménière Disease", "D:ear"),
        Concept("Mucolipidosis Type II", "D:ml2"),
        Concept("Mucolipidosis Type III", "D:ml3"),
        Concept("Clubfoot", "D:foot"),
        Concept("Kidney Cysts", "D:cyst"),
        *(Concept(f"Kidney {x}", f"D:{x}", (f"Renal {x}",)) for x in ("Failure", "Colic", "Stone", "Injury")),
        Concept("gout"),
    ),
)


def learn(parent=None, **sources):
    return learn_links(parent, labels=("Disease", "Chemical"), **sources)


LINKER = learn(dictionaries=[DISEASES])


def concepts(linker, marked, label="Disease"):
    given = document(marked, label)
    return ["+".join(span.concepts) for span in linker.link(given.text, given.spans)]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[BREAST CANCERS]", ["D:breast"]),
        ("[haemolytic\nanaemia]", ["D:anemia"]),
        ("[Meniere’s disease]", ["D:ear"]),
        ("[type 3 mucolipidosis]", ["D:ml3"]),
        ("[thrombocytopenic]", ["D:platelets"]),
        ("[severe hemolytic anemia]", ["D:anemia"]),
        ("[club-foot]", ["D:foot"]),
        ("[renal cysts]", ["D:cyst"]),
        ("[breast and ovarian cancer]", ["D:breast+D:ovary"]),
        ("[AS] was seen.", ["D:aorta"]),
        ("In ankylosing spondylitis (AS), [AS] hurts.", ["D:spine"]),
        ("[Ankylosing spondylitis] is common. [AS] hurts.", ["D:spine", "D:spine"]),
        ("[Thrombocytopenia] ([XQ]) recurs, as [XQ] does.", ["D:platelets"] * 3),
        ("[hypotension], [gout], [zebra stripes] and [-]", [""] * 4),
    ],
)
def test_mentions_get_their_concepts(marked, expected):
    assert concepts(LINKER, marked) == expected


def test_candidates_are_named_and_ranked_and_the_rest_of_the_span_is_kept():
    (span,) = LINKER.link("mucolipidosis", [Span(0, 13, "Disease", score=0.7, id="s1")])
    scores = [candidate.score for candidate in span.candidates]
    assert {candidate.name for candidate in span.candidates} == {
        "Mucolipidosis Type II",
        "Mucolipidosis Type III",
    }
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) < 1
    assert (span.score, span.id) == (0.7, "s1")


def test_discontinuous_span_is_read_without_its_gap():
    span = Span(0, 25, "Disease", fragments=((0, 6), (19, 25)))
    assert LINKER.link("breast and ovarian cancer", [span])[0].concepts == ("D:breast",)


def test_each_label_has_its_own_concepts_named_by_their_mentions():
    linker = learn(LINKER, documents=[document("[ASA=C:1] or [aspirin=C:1]", "Chemical")])
    assert concepts(linker, "[Aspirin] and [hypertension]", "Chemical") == ["C:1", ""]
    assert concepts(linker, "[aspirin]") == [""]
    assert linker.for_label("Chemical").known.name("C:1") == "aspirin"


def test_latest_correction_beats_dictionary_and_corpus_and_leaves_the_parent_alone():
    parent = learn(LINKER, documents=[document(f"{n} [hypertension=D:high]") for n in range(9)])
    corrections = [
        document("[hypertension=X:old]"),
        document("[Hypertension=X:new]"),
        document("[hypertension]"),
    ]
    assert concepts(learn(parent, corrections=corrections), "[hypertension]") == ["X:new"]
    assert concepts(parent, "[hypertension]") == ["D:high"]


def test_withdrawn_correction_no_longer_decides():
    parent = learn(LINKER, documents=[document(f"{n} [hypertension=D:high]") for n in range(9)])
    slipped = learn(parent, corrections=[document("[hypertension=X:slip]")])
    assert concepts(learn(slipped, corrections=[document("[gout=D:gout]")]), "[hypertension]") == ["D:high"]


@pytest.mark.parametrize("now", ["[fits=X:right]", "[fits]", "[gout=D:gout]"])
def test_edited_or_deleted_annotation_leaves_no_trace_of_its_link(now):
    slipped = learn(LINKER, corrections=[document(f"{n} [fits=X:slip]") for n in range(3)])
    assert concepts(slipped, "[fits]") == ["X:slip"]
    spans = document("[fits], [severe fits]").spans
    for linker in (learn(slipped, corrections=[document(f"0 {now}")]), slipped.with_corrections({})):
        assert "X:slip" not in str(linker.link("fits, severe fits", spans))
    assert concepts(learn(slipped, corrections=[document("0 [fits=X:right]")]), "[fits]") == ["X:right"]


def test_first_releases_file_links_from_its_names_and_unlearns_its_corrections(tmp_path):
    lexicon = {"names": {"D:1": ["Gout", "Podagra"]}, "mentions": [["fits", ["X:slip"], 2]], "synonyms": {}}
    corrections = [["Disease", "Fits", ["X:slip"]]]
    stored = {"format": 1, "lexicons": {"Disease": lexicon}, "corrections": corrections, "counted": []}
    (tmp_path / "linker.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode()))
    old = Linker.load(tmp_path)
    assert concepts(old, "[podagra], [fits]") == ["D:1", "X:slip"]
    assert concepts(learn(old, corrections=[document("[fits]")]), "[podagra], [fits]") == ["D:1", ""]


@pytest.mark.parametrize(
    ("taught", "other"),
    [
        ("c.123A>G", "c.123G>A"),
        ("IL-1 receptor 2", "IL-2 receptor 1"),
        ("Arg211His", "His211Arg"),
        ("left-to-right shunt", "right-to-left shunt"),
        ("2-chloro-4-nitro phenol", "2-nitro-4-chloro phenol"),
    ],
)
def test_words_in_an_order_that_means_something_else_are_not_linked(taught, other):
    linker = learn(corrections=[document(f"[{taught}=X:1]")])
    assert concepts(linker, f"[{taught}]") + concepts(linker, f"[{other}]") == ["X:1", ""]


def test_unsure_link_offers_candidates_and_asserts_none():
    (span,) = LINKER.link("mucolipidosis", [Span(0, 13, "Disease")])
    assert (span.concepts, len(span.candidates)) == ((), 2)


def test_extra_vocabularies_link_a_projects_own_label_and_given_concepts_stay():
    given = document("[ataxia], [ataxia=D:ear], [clubfoot]", "Sign")
    extra = {"Sign": [Vocabulary.build([Concept("Ataxia", "X:1")])]}
    spans = LINKER.link(given.text, given.spans, heads={"Sign": "Disease"}, vocabularies=extra)
    assert [(span.concepts, span.candidates[0].name) for span in spans] == [
        *((("X:1",), "Ataxia"), (("D:ear",), "Ménière Disease"), (("D:foot",), "Clubfoot"))
    ]


def test_label_with_mesh_ids_gets_mesh_and_current_ids():
    linker = learn(documents=[document("[Zyprexa=MESH:C076029]", "Chemical"), document("[fits=X:1]")])
    assert list(linker.vocabularies) == ["Chemical"]
    assert concepts(linker, "[Zyprexa], [aspirin]", "Chemical") == ["MESH:D000077152", "MESH:D001241"]


def test_correction_of_a_short_form_applies_only_to_that_long_form():
    linker = learn(LINKER, corrections=[document("Angelman syndrome ([AS=D:angelman])")])
    assert concepts(linker, "[Angelman syndrome]") == ["D:angelman"]
    assert concepts(linker, "aortic stenosis ([AS])") == ["D:aorta"]


def test_replayed_documents_are_not_counted_twice():
    often = [document(f"{n} [fits=D:often]") for n in range(2)]
    linker = learn(documents=[document("[fits=D:once]"), *often])
    for _ in range(3):
        linker = learn(linker, documents=[document("[fits=D:once]")])
    assert concepts(linker, "[fits]") == ["D:often"]


def test_saved_linker_answers_alike(tmp_path):
    linker = learn(LINKER, documents=[document("[fits=D:a=D:b]")], corrections=[document("[clubfoot=X:1]")])
    linker.save(tmp_path)
    sample = document("[fits], [clubfoot], [renal cysts], [mucolipidosis]")
    assert Linker.load(tmp_path).link(sample.text, sample.spans) == linker.link(sample.text, sample.spans)


def test_linker_ranks_by_its_folders_weights_and_an_older_folder_by_the_starters(tmp_path):
    LINKER.save(tmp_path)
    weights = json.loads((path := tmp_path / "linker.ranker.json").read_bytes())
    weights["inputs"]["bias"][0] -= 100
    path.write_text(json.dumps(weights))
    doubting = Linker.load(tmp_path)
    assert concepts(doubting, "[clubfoot]") == concepts(learn(doubting), "[clubfoot]") == [""]
    path.unlink()
    assert concepts(Linker.load(tmp_path), "[clubfoot]") == ["D:foot"]


@pytest.mark.parametrize(
    ("content", "message"), [(b"junk", "damaged"), (gzip.compress(b'{"format": 99}', mtime=0), "Upgrade")]
)
def test_unreadable_linker_is_reported(tmp_path, content, message):
    (tmp_path / "linker.json.gz").write_bytes(content)
    with pytest.raises(UserError, match=message):
        Linker.load(tmp_path)


def test_label_that_nothing_is_known_of_keeps_its_spans_and_their_ids():
    for linker in (LINKER, Linker()):
        assert concepts(linker, "[TP53 and MDM2], [BRCA1=672]", "Gene") == ["", "672"]


def test_linker_without_ids_is_empty():
    terms = Dictionary("terms", "Disease", (Concept("gout"),))
    assert not learn(dictionaries=[terms], documents=[document("[gout]")])
    assert LINKER


def test_concept_with_thousands_of_names_is_indexed():
    brands = tuple(map("".join, product("bcdfgklmnprtvwxz", "aeiu", "lmnrt", "aiu", "bdgkmnptvxz")))
    drugs = Dictionary("drugs", "Chemical", (Concept("aspirin", "C:1", brands),))
    assert concepts(learn(dictionaries=[drugs]), "[Zutiz]", "Chemical") == ["C:1"]


def test_span_as_long_as_a_passage_is_not_linked():
    assert concepts(LINKER, "[" + "hypertension " * 50 + "]") == [""]


@given(st.lists(st.sampled_from(["renal", "cancer", " and ", "/", ", ", " ", "AS", "(", ")", "-", "ß", "2"])))
def test_any_mention_gets_only_known_concepts(pieces):
    known = {concept.id for concept in DISEASES.concepts} | {""}
    assert set(concepts(LINKER, f"[{''.join(pieces)}]")[0].split("+")) <= known


@pytest.mark.slow
def test_dev_diseases_are_linked_from_medic_and_the_training_mentions(real_data):
    documents = list(catalogue.load("ncbi", folder=real_data))
    linker = learn(
        dictionaries=[catalogue.load_dictionary("medic", folder=real_data)],
        documents=[each for each in documents if each.split == "train"],
    )
    right = [
        set(gold.concepts) == set(answer.concepts)
        for each in documents
        if each.split == "dev"
        for gold, answer in zip(
            each.spans,
            linker.link(each.text, [Span(s.start, s.end, s.label) for s in each.spans]),
            strict=True,
        )
    ]
    assert sum(right) / len(right) > 0.85
