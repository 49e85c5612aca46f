import re
from dataclasses import replace

import pytest

from corpora import Document, Span
from corpora.document import Candidate, Relation, RelationRule
from corpora.facts import Fact, facts_of

DEL, ONE, TWO = "c|DEL|35|G", "NCBIGene:1", "NCBIGene:2"
DEAFNESS, DRUG = "MESH:D003638", "MESH:D002945"
KNOWN = {
    "AAA1": ("Gene", ONE),
    "BBB2": ("Gene", TWO),
    "c.35delG": ("Variant", DEL),
    "rs123": ("Variant", "rs123"),
    "del22": ("Variant",),
    "hearing loss": ("Disease", "D003638"),
    "deafness": ("Disease", DEAFNESS),
    "cisplatin": ("Chemical", DRUG),
    "Relapse": ("Outcome",),
    "relapse": ("Outcome",),
}


def annotated(text, *relations, **assertions):
    """The spans' ids are T0, T1 and so on, and `assertions` go by those."""
    spans = []
    for number, found in enumerate(re.finditer("|".join(map(re.escape, KNOWN)), text)):
        (label, *ids), id = KNOWN[found[0]], f"T{number}"
        chosen = {"assertion": assertions[id]} if id in assertions else {}
        spans.append(Span(*found.span(), label, id=id, concepts=tuple(ids), attributes=chosen))
    return Document(text, id="7", spans=tuple(spans), relations=relations)


def line(first, second, type="Association"):
    return Relation(type, (f"T{first}", f"T{second}"), drawn=True)


def marked(fact):
    return [fact.evidence[start:end] for start, end in fact.marks]


def test_relation_has_names_ids_and_the_sentence_with_both_ends():
    text = "We saw hearing loss. It was rare. Her deafness followed cisplatin.\nShe recovered."
    document = annotated(text, Relation("cid", ("D003638", "D002945"), attributes={"score": "0.75"}))
    ends = "Chemical", DRUG, "cisplatin", "CID", "Disease", DEAFNESS, "hearing loss"
    evidence = "Her deafness followed cisplatin."
    assert facts_of(document) == [Fact("7", *ends, "predicted", 0.75, evidence, marks=((22, 31), (4, 12)))]
    [curated] = facts_of(document, source="curated")
    assert (curated.source, curated.score) == ("curated", None)


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("So. Her deafness grew. We gave cisplatin. So.", "Her deafness grew. We gave cisplatin."),
        ("Her deafness grew. So. We gave cisplatin. ", "Her deafness grew. … We gave cisplatin."),
    ],
)
def test_ends_in_two_sentences_give_both(text, evidence):
    [fact] = facts_of(annotated(text, line(0, 1)))
    assert (fact.evidence, marked(fact)) == (evidence, ["cisplatin", "deafness"])


@pytest.mark.parametrize("score", [None, "N/A", float("nan"), 75])
def test_score_that_is_no_probability_does_not_make_a_fact_curated(score):
    related = Relation("CID", (DRUG, DEAFNESS), attributes={"score": score})
    [fact] = facts_of(annotated("cisplatin, deafness", related))
    assert (fact.source, fact.score) == ("predicted", None)


def test_name_is_the_vocabularys_or_else_a_candidates():
    document = annotated("cisplatin and deafness", line(0, 1))
    offered = replace(document.spans[1], candidates=(Candidate("MESH:D1", "No"), Candidate(DEAFNESS, "Deaf")))
    document = replace(document, spans=(document.spans[0], offered))
    [fact] = facts_of(document, names=lambda label, id: "CDDP" if (label, id) == ("Chemical", DRUG) else "")
    assert (fact.first_name, fact.second_name) == ("CDDP", "Deaf")


def test_variant_is_named_as_its_paper_writes_it():
    known = {ONE: "ALPHA", DEL: "35 delG"}
    [fact] = facts_of(annotated("AAA1 c.35delG, deafness", line(1, 2)), names=lambda _, id: known.get(id, ""))
    assert fact.first_name == "ALPHA c.35delG"


def test_end_that_is_not_mentioned_keeps_its_id():
    [fact] = facts_of(annotated("So. We gave cisplatin.", Relation("CID", (DRUG, "D000001"))))
    assert (fact.second_label, fact.second_id, fact.second_name) == ("Disease", "MESH:D000001", "")
    assert fact.evidence == "We gave cisplatin."


def test_pair_is_the_same_however_it_was_drawn_or_spelled():
    one, other = annotated("Relapse after cisplatin", line(0, 1)), annotated("cisplatin, relapse", line(0, 1))
    assert facts_of(one)[0].pair == facts_of(other)[0].pair == (DRUG, "Association", "Outcome “relapse”")
    assert (facts_of(one)[0].second_id, facts_of(one)[0].second_name) == ("", "Relapse")


def test_direction_and_stated_order_are_kept():
    assert facts_of(annotated("cisplatin, deafness", line(1, 0, "follows")))[0].first_id == DEAFNESS
    rules = {"with": RelationRule(directed=False, joins=(("Disease", "Chemical"),))}
    document = replace(annotated("cisplatin, deafness", line(0, 1, "with")), relation_rules=rules)
    assert facts_of(document)[0].first_id == DEAFNESS


@pytest.mark.parametrize("variant", ["c.35delG", "del22"])
def test_variants_of_different_genes_stay_apart_across_documents(variant):
    texts = f"AAA1 {variant} in deafness", f"BBB2 {variant} in deafness", f"So AAA1 {variant}, deafness"
    one, other, again = (facts_of(annotated(text, line(1, 2)))[0] for text in texts)
    assert one.pair == again.pair != other.pair
    assert (one.first_name, other.first_name) == (f"AAA1 {variant}", f"BBB2 {variant}")


def test_variants_of_different_genes_stay_apart_in_one_document():
    document = annotated("AAA1 c.35delG causes deafness, as does c.35delG in BBB2.", line(1, 2), line(3, 2))
    assert [fact.first_id for fact in facts_of(document)] == [f"{DEL}@{ONE}", f"{DEL}@{TWO}"]
    assert facts_of(annotated("AAA1 rs123 in deafness", line(1, 2)))[0].first_id == "rs123"


def test_line_keeps_the_choices_of_the_mentions_that_it_joins():
    text = "AAA1 carriers had deafness. BBB2 carriers had none of it. So no deafness."
    first, second = facts_of(annotated(text, line(0, 1), line(2, 3), T1="Family", T3="absent"))
    assert (first.second_choices, first.doubt) == ({"assertion": "Family"}, "")
    assert (second.second_choices, second.doubt) == ({"assertion": "absent"}, "absent")
    assert second.evidence.endswith("So no deafness.")


def test_question_that_the_text_goes_on_to_answer_is_no_doubt():
    text = "Does cisplatin cause deafness? Indeed cisplatin was the cause of her deafness."
    [fact] = facts_of(annotated(text, Relation("CID", (DRUG, DEAFNESS)), T1="Possible"))
    assert (fact.doubt, fact.evidence[:6]) == ("", "Indeed")


def test_each_concept_has_a_row_from_a_mention_that_asserts_it():
    text = "No deafness, no relapse. Then came hearing loss."
    found = facts_of(annotated(text, T0="Absent", T1="Absent"), concepts=True)
    assert [(fact.pair, fact.doubt, fact.evidence) for fact in found] == [
        ((DEAFNESS, "", ""), "", "Then came hearing loss."),
        (("Outcome “relapse”", "", ""), "absent", "No deafness, no relapse."),
    ]


def test_notes_are_no_choices():
    document = annotated("deafness")
    noted = replace(document.spans[0], attributes={"onset": ["early", "fast"], "comment": "hm", "gene": "X"})
    document = replace(document, spans=(noted,), choices=("onset",))
    assert facts_of(document, concepts=True)[0].first_choices == {"onset": "early; fast"}
