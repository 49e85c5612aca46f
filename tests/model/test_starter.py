import pytest

from corpora import catalogue, score
from corpora.document import text_hash

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "floors"), [("ncbi", {"Disease": 0.85}), ("bc5cdr", {"Disease": 0.84, "Chemical": 0.91})]
)
def test_starter_reaches_its_floors_on_texts_that_it_never_saw(starter, real_data, name, floors):
    gold = list(catalogue.load(name, folder=real_data, split="test"))
    assert starter.card.trained_on.isdisjoint(text_hash(document.text) for document in gold)
    quick, plain = (
        score(gold, [found.document for found in starter.predict(gold, tuned=tuned)]).exact.labels
        for tuned in (True, False)
    )
    for label, floor in floors.items():
        assert quick[label].f1 >= floor
        assert quick[label].f1 >= plain[label].f1 - 0.001
