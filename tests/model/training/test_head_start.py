import pytest

from model import Recipe, Tagger, train
from model.card import starter_version
from model.spans.training.branch_plan import head_start
from model.spans.training.sources import collect
from tests.model.invented import corpus, f1


@pytest.mark.slow
def test_model_for_a_new_label_starts_from_the_starter_and_has_only_that_label(starter, tmp_path):
    recipe = Recipe.load("default", overrides={"epochs": "3"})
    before = {name: array.copy() for name, array in starter.branches[0].weights.arrays.items()}
    train(corpus(10, "Disability"), recipe=recipe).save(tmp_path / "model")
    tagger = Tagger.load(tmp_path / "model")
    assert (tagger.labels, tagger.card.parent, tagger.recipe.name) == (("Disability",), None, "default")
    assert tagger.card.data["started_from"] == starter_version()
    assert f1(tagger, corpus(10, "Disability", seed=1)) > 0.9
    assert all((starter.branches[0].weights.arrays[name] == old).all() for name, old in before.items())


@pytest.mark.parametrize(
    ("labels", "language", "overrides"),
    [
        (["Disability", "Disease"], "en", {}),
        (["Disability"], "es", {}),
        (["Disability"], "en", {"units": "64"}),
        (["Disability"], "en", {"pretrained": "false"}),
        (["Disability"], "en", {"starter_network": "false"}),
    ],
)
def test_starters_own_labels_other_languages_and_other_networks_start_from_nothing(
    labels, language, overrides
):
    recipe = Recipe.load("default", overrides=overrides)
    assert head_start(recipe, collect({"own": corpus(5, *labels)}, ()), language) == (recipe, None)
