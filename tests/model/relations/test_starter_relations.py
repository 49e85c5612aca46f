import pytest

from corpora import catalogue, score
from corpora.document import Document, Span, text_hash
from corpora.entities import mentions_by_entity
from corpora.relations import BIORED_RELATION_TYPES, CID, entity_relations


def test_starter_has_cid_and_bioreds_types(starter):
    assert set(starter.card.relation_types) == {CID, *BIORED_RELATION_TYPES}


@pytest.mark.parametrize(("name", "pairs", "typed"), [("bc5cdr", 0.75, 0.75), ("biored", 0.78, 0.68)])
def test_weights_still_suit_the_cues_and_measures(starter, real_data, name, pairs, typed):
    """It has trained on most of these, so this guards the code and the files and says nothing of new text."""
    gold = list(catalogue.load(name, folder=real_data, split="dev"))[:100]
    predicted = starter.predict(gold, relations="all", keep="concepts")
    scores = score(gold, [found.document for found in predicted]).relations
    assert scores.pairs.micro.f1 >= pairs
    assert scores.typed.micro.f1 >= typed


def test_relation_model_has_seen_no_test_abstract(starter, real_data):
    names = ("ncbi", "bc5cdr", "biored", "nlm-gene")
    tested = {
        text_hash(d.text) for name in names for d in catalogue.load(name, folder=real_data, split="test")
    }
    learned = starter.relations.trained_on(starter.relations.types)
    assert len(learned) > 1000
    assert learned.isdisjoint(tested)


def related(starter, document, **options):
    """Each relation as its type and the words of its ends."""
    [found] = starter.predict([document], relations="all", **options)
    words = {
        key: document.text[s.start : s.end].lower()
        for key, [s, *_] in mentions_by_entity(found.document).items()
    }
    return {
        (pair.type, *sorted(map(words.get, pair.ends))) for pair in entity_relations(found.document).pairs
    }


def caused(*ends):
    return {(CID, *ends), ("Positive_Correlation", *ends)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Atorvastatin induced rhabdomyolysis.", caused("atorvastatin", "rhabdomyolysis")),
        ("There was no evidence that atorvastatin induced rhabdomyolysis.", set()),
        ("Aspirin did not cause asthma. There was no association between aspirin and asthma.", set()),
        (
            "TP53 mutations were not associated with glaucoma. No link between TP53 and glaucoma was found.",
            set(),
        ),
        ("Metoprolol increased the risk of arrhythmia.", caused("arrhythmia", "metoprolol")),
        (
            "Metoprolol lowered the risk of arrhythmia.",
            {("Negative_Correlation", "arrhythmia", "metoprolol")},
        ),
        ("Vomiting was rarer with ondansetron.", {("Negative_Correlation", "ondansetron", "vomiting")}),
        (
            "The boy had a KCNQ2 mutation that caused ataxia, but no seizures. His father had hearing loss.",
            {("Positive_Correlation", "ataxia", "kcnq2")},
        ),
    ],
)
def test_relations_follow_the_sentence(starter, text, expected):
    assert related(starter, Document(text)) == expected


def test_concept_is_not_related_to_its_own_abbreviation(starter):
    def listed(short):
        spans = (Span(0, 21, "Gene", concepts=("NCBIGene:7124",)), Span(23, 26, "Gene"))
        return list(
            starter.relations.rank(
                [Document(f"Tumor necrosis factor ({short}) rose.", spans=spans)],
                ["Association"],
                plausible=0,
            )
        )

    assert (len(listed("IL6")), len(listed("TNF"))) == (1, 0)
