from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from corpora import Document
from model import Recipe, Tagger
from model.inputs.joined import JoinedTexts
from model.inputs.tokenized import read
from model.spans.branch import THRESHOLD
from model.spans.calibration import Calibration
from model.spans.decoding import Stretches
from model.spans.evidence import SIGNALS, DocumentEvidence


def suggested(text, found):
    """The spans that pass the threshold, when the network gives these probabilities to these tokens."""
    texts = [read(Document(part), Recipe.load("default"), "en") for part in text.split("|")]
    inside = np.zeros(sum(len(each.tokens) for each in texts))
    for (start, end), probability in found.items():
        inside[start:end] += probability
    stretches = Stretches(*np.array(list(found)).T.copy(), np.array(list(found.values())))
    starts, ends, signals = DocumentEvidence(JoinedTexts(texts)).gather(stretches, inside)
    kept = Calibration().scores("Disease", signals) >= THRESHOLD
    return set(zip(starts[kept], ends[kept], strict=True))


def test_a_mention_says_nothing_of_the_next_text():
    assert suggested("Zorbitis hurts | zorbitis spreads", {(0, 1): 0.99, (2, 3): 0.2}) == {(0, 1)}


def test_only_a_sure_mention_is_found_at_a_doubtful_repeat():
    text = "Zorbitis hurts and zorbitis spreads"
    assert suggested(text, {(0, 1): 0.99, (3, 4): 0.2}) == {(0, 1), (3, 4)}
    assert (3, 4) not in suggested(text, {(0, 1): 0.55, (3, 4): 0.2})


def test_a_repeat_inside_a_longer_mention_is_left_alone():
    assert suggested("cancer and lung cancer", {(0, 1): 0.99, (2, 4): 0.99}) == {(0, 1), (2, 4)}


def test_a_short_form_gains_and_loses_by_its_long_form():
    text = "acute zorbitis (AZ) is rare. AZ hurts"
    assert suggested(text, {(0, 2): 0.98, (3, 4): 0.3, (8, 9): 0.1}) == {(0, 2), (3, 4), (8, 9)}
    assert suggested(text, {(3, 4): 0.7, (8, 9): 0.8}) == set()


def test_refitting_makes_scores_match_how_often_spans_are_right():
    signals = np.zeros((2000, len(SIGNALS)))
    signals[:, :2] = 1, 4
    right = (np.arange(2000) % 10 < 7).astype(float)
    calibration = Calibration().refit("A", signals, right)
    assert calibration.scores("A", signals)[0] == pytest.approx(0.7, abs=0.01)
    assert calibration.scores("B", signals)[0] > 0.85


def test_a_model_keeps_the_prior_that_it_was_saved_with(pooled, tmp_path):
    [branch] = pooled.branches
    pooled.with_spans(branches=(replace(branch, calibration=Calibration(prior={"constant": 1.5})),)).save(
        tmp_path
    )
    [loaded] = Tagger.load(tmp_path).branches
    assert loaded.calibration.prior == {"constant": 1.5}


def test_a_model_of_the_first_release_keeps_its_own_prior():
    [card] = (Path(__file__).parents[2] / "fixtures/releases/0.1.0").rglob("card.json")
    assert Tagger.load(card.parent).branches[0].calibration.prior["unbalanced"] == -3.2
