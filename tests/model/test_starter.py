import pytest

from corpora import Document, catalogue, score
from corpora.document import text_hash
from model.spans.training.noise import in_capitals
from tests.model.invented import marked

SIX = "The V600E mutation of BRAF made human A375 cells from a melanoma sensitive to vemurafenib."


def test_starter_finds_and_links_six_labels(starter):
    [found] = starter.predict([Document(SIX)])
    assert [(SIX[span.start : span.end], span.label, *span.concepts) for span in found.document.spans] == [
        ("V600E", "Variant", "p|SUB|V|600|E"),
        ("BRAF", "Gene", "NCBIGene:673"),
        ("human", "Species", "NCBITaxon:9606"),
        ("A375", "CellLine", "CVCL_0132"),
        ("melanoma", "Disease", "MESH:D008545"),
        ("vemurafenib", "Chemical", "MESH:D000077484"),
    ]


@pytest.mark.parametrize(
    ("text", "diseases", "chemicals"),
    [
        ("Patients with COVID-19 were given remdesivir.", ["COVID-19"], ["remdesivir"]),
        ("Pembrolizumab and semaglutide were used", [], ["Pembrolizumab", "semaglutide"]),
        ("She has type 2 diabetes", ["type 2 diabetes"], []),
        ("The patient denies chest pain", ["chest pain"], []),
        ("A family with Marfan syndrome was studied.", ["Marfan syndrome"], []),
        ("CISPLATIN CAUSED ACUTE RENAL FAILURE IN THE RATS.", ["ACUTE RENAL FAILURE"], ["CISPLATIN"]),
        (
            "Children who were treated with cis\xadplatin had hypo-\ntension, and later some had pulmonary\nﬁbrosis.",
            ["hypo-\ntension", "pulmonary\nﬁbrosis"],
            ["cis\xadplatin"],
        ),
    ],
)
def test_starter_reads_text_as_people_bring_it(starter, text, diseases, chemicals):
    expected = [(words, "Disease") for words in diseases] + [(words, "Chemical") for words in chemicals]
    assert sorted(marked(starter, text, labels=["Disease", "Chemical"])) == sorted(expected)


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("ncbi", {"Disease": 0.88}),
        ("bc5cdr", {"Disease": 0.88, "Chemical": 0.93}),
        ("biored", {"Gene": 0.9, "Species": 0.9, "Variant": 0.85}),
    ],
)
def test_smoke_starter_recalls_its_training_data_by_either_path(starter, real_data, name, floors):
    """It has trained on most of these, so this guards the code and the files and says nothing of new text."""
    gold = list(catalogue.load(name, folder=real_data, split="dev"))[:60]

    def scores(documents, *, tuned):
        predicted = starter.predict(documents, labels=floors, tuned=tuned)
        return score(documents, [found.document for found in predicted]).exact.labels

    quick, plain = scores(gold, tuned=True), scores(gold, tuned=False)
    for label, floor in floors.items():
        assert quick[label].f1 >= max(floor, plain[label].f1 - 0.005)
    if name == "bc5cdr":
        assert scores(list(map(in_capitals, gold)), tuned=True)["Disease"].f1 >= quick["Disease"].f1 - 0.02


def test_neither_network_nor_linker_has_seen_a_test_abstract(starter, real_data):
    names = ("ncbi", "bc5cdr", "biored", "nlm-gene")
    tested = [d for name in names for d in catalogue.load(name, folder=real_data, split="test")]
    assert (starter.card.trained_on | starter.linker.counted).isdisjoint(text_hash(d.text) for d in tested)
