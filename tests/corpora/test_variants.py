import re
from dataclasses import replace

import pytest

from corpora import Document, Span, read, write
from corpora.document import Relation
from corpora.entities import mentions_by_entity
from corpora.relation_mentions import best_mentions
from corpora.relations import TypedPair, typed_pairs
from corpora.spelling import Spelling, respelled
from corpora.variants import variant_contexts, with_variant_attributes

DEL, STOP, BASE = "c|DEL|35|G", "p|SUB|Q|12|X", "c|SUB|C|34|T"
ONE, TWO, DEAFNESS = "NCBIGene:1", "NCBIGene:2", "MESH:D003638"
KNOWN = {
    "AAA1": ("Gene", ONE),
    "alphin": ("Gene", ONE),
    "BBB2": ("Gene", TWO),
    "c.35delG": ("Variant", DEL),
    "c.34C>T": ("Variant", BASE),
    "p.Q12X": ("Variant", STOP),
    "deafness": ("Disease", DEAFNESS),
}
TWO_GENES = "AAA1 c.35delG causes deafness, as does c.35delG in BBB2. In AAA1 cells, c.35delG is common."


def annotated(text, *lines):
    """Each line joins two spans by their numbers."""
    found = re.finditer("|".join(map(re.escape, KNOWN)), text)
    spans = (
        Span(*m.span(), KNOWN[m[0]][0], id=f"T{n}", concepts=KNOWN[m[0]][1:]) for n, m in enumerate(found)
    )
    relations = (Relation("Association", (f"T{a}", f"T{b}"), drawn=True) for a, b in lines)
    return Document(text, id="1", spans=tuple(spans), relations=tuple(relations))


def variants(document):
    return {key: len(spans) for key, spans in mentions_by_entity(document).items() if "|" in key}


@pytest.mark.parametrize(
    ("text", "genes"),
    [
        (TWO_GENES, [ONE, TWO, ONE]),
        ("BBB2 was normal. We found c.34C>T and c.35delG in the AAA1 gene.", [ONE, ONE]),
        ("BBB2 binds AAA1 (c.34C>T, p.Q12X).", [ONE, ONE]),
        ("We read AAA1. One child had c.35delG.", [ONE]),
        ("We read AAA1 and BBB2. One child had c.35delG.", [""]),
    ],
)
def test_variant_has_the_gene_that_the_text_gives_it(text, genes):
    contexts = variant_contexts(annotated(text))
    assert [contexts[span].gene for span in sorted(contexts, key=lambda span: span.start)] == genes


def test_one_change_in_two_genes_or_transcripts_is_two_entities():
    assert variants(annotated(TWO_GENES)) == {f"{DEL}@{ONE}": 2, f"{DEL}@{TWO}": 1}
    assert variants(annotated("AAA1 has NM_1.1:c.35delG and NM_2.4:c.35delG.")) == {
        f"{DEL}@NM_1": 1,
        f"{DEL}@NM_2": 1,
    }


@pytest.mark.parametrize(
    "text",
    [
        "AAA1 c.35delG is alphin c.35delG.",
        "AAA1 c.35delG is common. BBB2 rose where we found c.35delG.",
        "NM_1.1:c.35delG is NM_1.2(AAA1):c.35delG.",
    ],
)
def test_change_in_one_gene_keeps_its_bare_id(text):
    assert variants(annotated(text)) == {DEL: 2}


@pytest.mark.parametrize("format", ["jsonl", "pubtator", "bioc-xml", "brat"])
def test_relations_of_two_genes_stay_two_in_a_file(tmp_path, format):
    document = annotated(TWO_GENES, (1, 2), (3, 2))
    write([document], tmp_path / "out", format=format)
    [again] = read(tmp_path / "out", format=format)
    assert len(typed_pairs(document)) == 2
    assert typed_pairs(again) == typed_pairs(document)


def test_relation_that_names_the_bare_id_keeps_its_meaning():
    document = replace(annotated(TWO_GENES), relations=(Relation("Association", (DEL, DEAFNESS)),))
    assert typed_pairs(document) == {pair := TypedPair.of("Association", DEL, DEAFNESS)}
    assert variants(document) == {DEL: 3}
    assert pair in best_mentions(annotated(TWO_GENES), [pair])


def test_bioreds_spelling_has_no_owner():
    document = replace(annotated(TWO_GENES), relations=(Relation("Association", (f"{DEL}@{TWO}", DEAFNESS)),))
    assert respelled(document, Spelling.BIORED).relations[0].arguments == (DEL, "D003638")


def test_changes_in_dna_and_protein_are_joined_only_where_the_text_joins_them():
    def noted(text):
        return [s.attributes for s in with_variant_attributes(annotated(text)).spans if s.label == "Variant"]

    assert noted("NM_1.2(AAA1):c.34C>T (p.Q12X)") == [
        {"gene": ONE, "transcript": "NM_1.2", "same_as": STOP},
        {"gene": ONE, "same_as": BASE},
    ]
    assert noted("We found c.35delG and p.Q12X.") == [{}, {}]
