import pytest

from corpora import catalogue, score
from corpora.document import text_hash
from corpora.relations import BIORED_RELATION_TYPES, CID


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
