import numpy as np
import pytest

from model import Tagger
from model.inputs.tokenized import read
from model.network import tuned
from tests.model.invented import corpus, marked


@pytest.mark.parametrize("bfloat16", [False, True])
def test_tuned_path_agrees_with_the_plain_one(bfloat16, monkeypatch):
    monkeypatch.setattr(tuned, "has_fast_bfloat16", lambda device: bfloat16)  # Other CPUs emulate it.
    starter = Tagger.starter(device="cpu")
    documents = corpus(45)  # More sentences than are stepped through together.
    readings = [read(document, starter.recipe, "en") for document in documents]
    plain, quick = (starter.branches[0].find(readings, tuned=choice) for choice in (False, True))
    for expected, found in zip(plain, quick, strict=True):
        np.testing.assert_allclose(found.inside, expected.inside, atol=0.02 if bfloat16 else 1e-4)
    text = "Cisplatin caused acute renal failure."
    assert marked(starter, text) == marked(starter, text, tuned=False) != []
