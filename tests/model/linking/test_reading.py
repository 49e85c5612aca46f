"""The text and the vocabulary's own names come before what corpora taught."""

import pytest

from corpora import Document, Span
from corpora.vocabularies.dictionary import Concept
from model.linking import Linker, learn_links
from model.pipeline import Prediction
from model.vocabularies import Vocabulary
from tests.model.linking.marked import document

NAMES = {
    "Disease": {
        "D:nephritis": ("Nephritis",),
        "D:toxic": ("Drug-Induced Kidney Injury",),
        "D:old": ("Cerebral Embolism",),
        "MESH:D000000001": ("Embolic Stroke",),
        "D:colon": ("Colon Cancer",),
        "D:womb": ("Uterine Cancer",),
        "D:lynch": ("Lynch Syndrome",),
        "D:liver": ("Acute Liver Failure",),
        "D:lung": ("Lung Failure",),
    },
    "Chemical": {
        "C:piperacillin": ("Piperacillin",),
        "C:tazobactam": ("Tazobactam",),
        "C:cilastatin": ("Cilastatin",),
        "C:both": ("Piperacillin, Tazobactam Drug Combination",),
    },
}
HABITS = (
    "[nephritis=D:toxic], [embolic stroke=D:old], [colon and uterine cancer=D:lynch] and acute liver failure "
    "([ALF=D:liver])"
)
LINKER = learn_links(
    labels=NAMES,
    documents=[document(f"{number}: {HABITS}") for number in range(9)],
    vocabularies={
        label: [Vocabulary.build(Concept(name, id, tuple(more)) for id, (name, *more) in names.items())]
        for label, names in NAMES.items()
    },
    shipped={},
)


def linked(marked, label="Disease"):
    given = document(marked, label)
    return LINKER.link(given.text, given.spans)[-1]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("A virus caused [nephritis].", ("D:nephritis",)),
        ("The drug induced [nephritis].", ("D:toxic",)),
        ("Cerebral arteries in [embolic stroke].", ("MESH:D000000001",)),
        ("Obesity and [colon and uterine cancer].", ("D:colon", "D:womb")),
        ("Lynch families have [colon and uterine cancer].", ("D:lynch",)),
        ("Acute lung failure ([ALF]) was seen.", ("D:lung",)),
    ],
)
def test_habit_of_a_corpus_needs_the_texts_support(marked, expected):
    assert linked(marked).concepts == expected


def test_habit_does_not_reach_a_longer_name():
    assert linked("A virus caused [acute nephritis].").candidates[0].id == "D:nephritis"


def test_name_on_which_vocabulary_and_corpus_disagree_is_not_sure():
    first, second, *_ = linked("A virus caused [nephritis].").candidates
    assert (first.score < 0.9, second.id) == (True, "D:toxic")


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("piperacillin-tazobactam", ("C:both",)),
        ("piperacillin/cilastatin", ("C:cilastatin", "C:piperacillin")),
    ],
)
def test_combination_is_not_one_ingredient(mention, expected):
    assert linked(f"[{mention}]", "Chemical").concepts == expected


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("Insulin lowered blood glucose in patients with DM.", "DM", [("Disease", "MESH:D003920")]),
        ("The CTG repeat expansion in DM causes myotonia in muscle.", "DM", [("Disease", "MESH:D009223")]),
        ("Serum creatinine rose and eGFR fell in kidney disease.", "eGFR", []),
        ("Gefitinib inhibits EGFR in lung cancer.", "EGFR", [("Gene", "NCBIGene:1956")]),
        ("Insulin raised Akt1 in rats.", "Akt1", [("Gene", "NCBIGene:24185")]),
        ("Sox2 is expressed in zebrafish embryos.", "Sox2", [("Gene", "NCBIGene:378723")]),
    ],
)
def test_starter_reads_a_name_by_its_text(starter, text, words, expected):
    [found] = starter.predict([Document(text)])
    own = [span for span in found.document.spans if text[span.start : span.end] == words]
    assert [(span.label, *span.concepts) for span in own] == expected


@pytest.mark.parametrize(
    ("label", "mention", "expected"),
    [
        ("Chemical", "Sr2+", "MESH:D013324"),
        ("Chemical", "orotate", "MESH:D009963"),
        ("Chemical", "L-canavanine sulfate", "MESH:D002172"),
        ("Species", "mothers", "NCBITaxon:9606"),
        ("Species", "Zea mays", "NCBITaxon:4577"),
        ("Disease", "a-thalassemia", "MESH:D017085"),
        ("Disease", "OSA", "MESH:D020181"),
    ],
)
def test_starter_finds_a_name_that_is_written_another_way(starter, label, mention, expected):
    assert starter.linker.link(f"{mention} was seen.", [Span(0, len(mention), label)])[0].concepts == (
        expected,
    )


def test_document_is_linked_alike_alone_and_in_any_batch(starter):
    texts = [
        "In mice, Mmp2/9 and ERK1/2 raised TNF-alpha. MMPs caused severe renal and hepatic failure.",
        "HeLa and MCF7 cells with KRAS G12C (rs121913530) resisted L-asparaginase in E. coli.",
        "Patients with acute renal injury (ARI) took urate. ARI and DM raised the TNF receptor.",
        "",
    ]
    found = starter.spans.network()(Prediction(Document(text)) for text in texts)
    marked = [(each.document.text, each.document.spans) for each in found]

    def fresh():
        return Linker(starter.linker.labels)

    together, alone = fresh().link_all(marked), fresh()
    assert [alone.link(*each) for each in reversed(marked)] == together[::-1]
    assert len({span.label for spans in together for span in spans if span.concepts}) == 6
