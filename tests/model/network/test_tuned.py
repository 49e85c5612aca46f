import subprocess
import sys

import numpy as np
import pytest
import torch

from corpora import Document
from model.inputs.channels import Shapes
from model.inputs.features import Features
from model.inputs.joined import JoinedTexts
from model.inputs.words import WordTable
from model.network.batch import blocks
from model.network.integers import Matrix
from model.network.layers import Network
from model.network.weights import Weights
from model.spans.branch import Branch
from tests.model.invented import corpus, marked, small

DOCUMENTS = [*corpus(12), Document("A pneumonoultramicroscopicsilicovolcanoconiosis (PV) of β–cells")]


def assert_paths_agree(branch):
    joined = JoinedTexts([branch.features.read(document, "en") for document in DOCUMENTS])
    plain, quick = (branch.find(joined, tuned=choice).inside for choice in (False, True))
    for label in branch.labels:
        np.testing.assert_allclose(quick[label], plain[label], atol=3e-3)


def test_tuned_path_agrees_with_the_plain_one(starter):
    assert_paths_agree(starter.branches[0])
    text = "Cisplatin caused acute renal failure."
    assert marked(starter, text) == marked(starter, text, tuned=False) != []


def random_network():
    torch.manual_seed(0)
    recipe = small(units=7, character_units=5, feature_size=3)
    tables = [
        WordTable("fixed", "word", 2, False, ["the"]),
        WordTable("learned", "word", 9, True, ["with", "of"]),
    ]
    network = Network(Features(recipe, tables, [Shapes()]).grown([], []), [("A",), ("B",)]).eval()
    with torch.no_grad():
        for weights in network.parameters():
            weights.normal_(std=0.5)
    return network


def test_the_paths_agree_for_odd_sizes():
    assert_paths_agree(Branch(Weights.of(random_network())))


def test_fused_training_has_the_scores_and_gradients_of_torchs_layers():
    network = random_network()
    [(_, batch)] = blocks(network.features, JoinedTexts([network.features.read(d, "en") for d in DOCUMENTS]))
    learned = [weights for weights in network.parameters() if weights.requires_grad]
    plain, fused = (network(batch, fused=choice) for choice in (False, True))
    outer = torch.randn_like(plain)
    torch.testing.assert_close(fused, plain, atol=3e-3, rtol=0)
    gradients = (torch.autograd.grad(each, learned, outer, materialize_grads=True) for each in (plain, fused))
    for expected, found in zip(*gradients, strict=True):
        assert (found - expected).to_dense().norm() <= 2e-3 * expected.to_dense().norm()


def test_a_documents_result_is_the_same_in_any_batch(starter):
    alone = [found for document in DOCUMENTS for found in starter.predict([document])]
    assert list(starter.predict(DOCUMENTS)) == alone


def test_the_largest_sums_do_not_overflow():
    weights, rows = np.full((3001, 2), [9.0, -1e-6], np.float32), np.full((1, 3001), -70, np.float32)
    np.testing.assert_allclose(Matrix.of(weights).times(rows, np.zeros(2, np.float32)), rows @ weights, 5e-3)


def test_rows_of_another_size_are_refused():
    with pytest.raises(ValueError, match=r"\(4, 2\), not \(5, 2\)"):
        Matrix.of(np.ones((4, 2))).times(np.ones((1, 5), np.float32), np.zeros(2, np.float32))


@pytest.mark.slow
def test_tagging_on_a_cpu_needs_no_torch():
    program = "import model, sys; model.Tagger.starter(device='cpu'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
