import pytest

from corpora import catalogue, score
from corpora.document import text_hash

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "floors"), [("ncbi", {"Disease": 0.9}), ("bc5cdr", {"Disease": 0.9, "Chemical": 0.94})]
)
def test_starter_reaches_its_floors_on_dev_by_either_path(starter, real_data, name, floors):
    """It has trained on these, so this guards the code and the files and says nothing of new text."""
    gold = list(catalogue.load(name, folder=real_data, split="dev"))[:100]
    quick, plain = (
        score(gold, [found.document for found in starter.predict(gold, tuned=tuned)]).exact.labels
        for tuned in (True, False)
    )
    for label, floor in floors.items():
        assert quick[label].f1 >= floor
        assert quick[label].f1 >= plain[label].f1 - 0.002


def test_neither_network_nor_linker_has_seen_a_test_abstract(starter, real_data):
    tested = [d for name in ("ncbi", "bc5cdr") for d in catalogue.load(name, folder=real_data, split="test")]
    assert (starter.card.trained_on | starter.linker.counted).isdisjoint(text_hash(d.text) for d in tested)
