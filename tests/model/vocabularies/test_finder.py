import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept
from model.vocabularies import Vocabulary
from model.vocabularies.finder import ConceptFinder


def sign(name, id, *synonyms):
    return Concept(name, id, synonyms, parents=("sign",))


VOCABULARY = Vocabulary.build(
    [
        Concept("Sign", "sign"),
        Concept("Mild", "mild"),
        Concept("pins and needles"),
        sign("Seizure", "seizure", "Fit"),
        sign("Febrile seizure", "febrile"),
        sign("Hypoplasia of the thumb", "thumb"),
        sign("Atrial septal defect", "septum", "ASD"),
        sign("Autism", "autism", "ASD"),
        sign("Acute lymphoblastic leukemia", "leukemia", "ALL"),
        sign("Left-to-right shunt", "shunt"),
        sign("Short neck", "neck"),
    ]
)


def found(text, *, branch="sign", **options):
    spans = ConceptFinder(VOCABULARY, branch=branch).find(text, "Phenotype", **options)
    return [(text[span.start : span.end], *span.concepts) for span in spans]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("😀 Mild FEBRILE\nseizures.", [("FEBRILE\nseizures", "febrile")]),
        ("The thumb hypoplasia of her twin", [("thumb hypoplasia", "thumb")]),
        ("She had hypoplastic thumbs.", [("hypoplastic thumbs", "thumb")]),
        ("All had ALL.", [("ALL", "leukemia")]),
        ("A left to right shunt", [("left to right shunt", "shunt")]),
        ("A right-to-left shunt", []),
        ("Her hair was short. Neck pain; short, neck and short or neck", []),
    ],
)
def test_names_are_found_in_any_form_that_keeps_their_meaning(text, expected):
    assert found(text) == expected


def test_without_a_branch_every_name_and_plain_term_is_found():
    assert found("Mild pins and needles", branch=None) == [("Mild", "mild"), ("pins and needles",)]
    with pytest.raises(UserError, match="no branch HP:1"):
        found("", branch="HP:1")


def test_nested_matches_are_given_when_asked_for():
    assert found("febrile seizure", nested=True) == [("febrile seizure", "febrile"), ("seizure", "seizure")]


def test_name_of_two_concepts_asserts_neither():
    [span] = ConceptFinder(VOCABULARY).find("ASD", "Phenotype")
    assert (span.concepts, {c.name for c in span.candidates}) == ((), {"Autism", "Atrial septal defect"})


@given(
    st.lists(st.sampled_from(["febrile", "seizure", " ", " of ", "(", ")", "-", "\n", "ß", "\ud800", "fit"]))
)
def test_spans_lie_in_the_text_and_never_overlap(pieces):
    text = "".join(pieces)
    offsets = [at for span in ConceptFinder(VOCABULARY).find(text, "X") for at in (span.start, span.end)]
    assert [0, *offsets, len(text)] == sorted([0, *offsets, len(text)])
