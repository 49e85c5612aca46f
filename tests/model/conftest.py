import pytest

from model import Tagger, train
from tests.model.invented import corpus, small


@pytest.fixture(scope="session")
def starter():
    return Tagger.starter()


@pytest.fixture(scope="session")
def pooled():
    """Trained on one source that marks only diseases, and one that marks chemicals too."""
    sources = {"one": corpus(30, "Disease"), "both": corpus(20, "Disease", "Chemical", seed=1)}
    return train(sources, recipe=small())
